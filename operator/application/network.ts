// Gives each application its NetworkPolicy, and its Web UI a Service and an Ingress.
import { z } from 'zod';
import { messageOf } from '../../runtime/shared/errors.js';
import type { Logger } from '../../runtime/shared/log/logger.js';
import type { KubernetesClient } from '../kubernetes/client.js';
import { unlessExists } from '../kubernetes/errors.js';
import { INGRESSES, NETWORK_POLICIES, SERVICES } from '../kubernetes/kinds.js';
import { keyOf } from '../kubernetes/objects.js';
import type { BrazierApplication } from '../resources/application.js';
import { APPLICATIONS } from '../resources/kinds.js';
import { LABELS, networkPolicyName, ownedBy, uiName, uiPathOf } from '../resources/names.js';

const objects = z.array(z.looseObject({}));
const annotations = z.record(z.string(), z.string());
const UI_SERVICE_PORT = 80;

/** Each kind of object is made only if its options are set. */
export const networkOptions = z.object({
  /** Both lists are the `from` of a NetworkPolicy's rule. */
  policy: z.object({ operatorFrom: objects, uiFrom: objects }).optional(),
  service: z.object({ annotations }).optional(),
  ingress: z.object({ className: z.string(), host: z.string(), annotations, tls: objects }).optional(),
});

type NetworkOptions = z.output<typeof networkOptions>;

export class ApplicationNetwork {
  /** This holds the uid of each application whose objects this process has tried to make, by its key. */
  private readonly tried = new Map<string, string>();

  constructor(
    private readonly client: KubernetesClient,
    private readonly options: NetworkOptions,
    private readonly log: Logger,
  ) {}

  /** Rejects if the NetworkPolicy cannot be made, since no pod may start unprotected. A failed UI only warns. */
  async create(application: BrazierApplication): Promise<void> {
    const { policy } = this.options;
    this.tried.set(keyOf(application.metadata), application.metadata.uid);
    await Promise.all([
      policy && unlessExists(this.client.create(NETWORK_POLICIES, policyDraft(application, policy))),
      this.createUi(application).catch((error: unknown) => this.warn(application, error)),
    ]);
  }

  /** An application that was running before this process started may lack the objects that the chart now asks for. */
  async createIfUntried(application: BrazierApplication): Promise<void> {
    if (this.tried.get(keyOf(application.metadata)) === application.metadata.uid) return;
    await this.create(application).catch((error: unknown) => this.warn(application, error));
  }

  forget(key: string): void {
    this.tried.delete(key);
  }

  /** A finished application has no UI, and would hold a cluster IP address until it is deleted. */
  async removeUi(application: BrazierApplication): Promise<void> {
    const address = { name: uiName(application.metadata), namespace: application.metadata.namespace };
    try {
      if (this.options.ingress) await this.client.delete(INGRESSES, address);
      if (this.options.service) await this.client.delete(SERVICES, address);
    } catch (error) {
      this.warn(application, error);
    }
  }

  private async createUi(application: BrazierApplication): Promise<void> {
    const { service, ingress } = this.options;
    if (service) await unlessExists(this.client.create(SERVICES, serviceDraft(application, service)));
    if (ingress) await unlessExists(this.client.create(INGRESSES, ingressDraft(application, ingress)));
  }

  private warn({ metadata }: BrazierApplication, error: unknown): void {
    this.log.warn(`A network object of ${keyOf(metadata)} could not be written: ${messageOf(error)}`);
  }
}

function metadataOf(application: BrazierApplication, name: string, annotations?: Record<string, string>) {
  const { namespace, name: applicationName } = application.metadata;
  const labels = { [LABELS.application]: applicationName };
  return { name, namespace, labels, annotations, ownerReferences: ownedBy(APPLICATIONS, application) };
}

function policyDraft(application: BrazierApplication, { operatorFrom, uiFrom }: Required<NetworkOptions>['policy']) {
  const podSelector = { matchLabels: { [LABELS.applicationUid]: application.metadata.uid } };
  const ingress = [
    { from: [{ podSelector }] },
    { from: operatorFrom, ports: [{ port: 'driver' }] },
    // A rule with an empty `from` would admit everyone.
    ...(uiFrom.length > 0 ? [{ from: uiFrom, ports: [{ port: 'ui' }] }] : []),
  ];
  return { metadata: metadataOf(application, networkPolicyName(application.metadata)), spec: { podSelector, ingress } };
}

function serviceDraft(application: BrazierApplication, { annotations }: Required<NetworkOptions>['service']) {
  return {
    metadata: metadataOf(application, uiName(application.metadata), annotations),
    spec: {
      selector: { [LABELS.applicationUid]: application.metadata.uid, [LABELS.role]: 'driver' },
      ports: [{ name: 'http', port: UI_SERVICE_PORT, targetPort: 'ui' }],
    },
  };
}

function ingressDraft(application: BrazierApplication, options: Required<NetworkOptions>['ingress']) {
  const name = uiName(application.metadata);
  const backend = { service: { name, port: { number: UI_SERVICE_PORT } } };
  const paths = [{ path: uiPathOf(application.metadata), pathType: 'Prefix', backend }];
  return {
    metadata: metadataOf(application, name, options.annotations),
    spec: {
      ingressClassName: options.className || undefined,
      tls: options.tls,
      rules: [{ host: options.host || undefined, http: { paths } }],
    },
  };
}
