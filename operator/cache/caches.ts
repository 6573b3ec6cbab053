// These caches hold all that the operator knows of the cluster.
import type { Logger } from '../../runtime/shared/log/logger.js';
import { amountsOfPod } from '../capacity/amounts.js';
import { viewOfNode, type NodeView } from '../capacity/placement.js';
import type { PodUsage } from '../capacity/free-capacity.js';
import { viewOfQuota, type QuotaView } from '../capacity/quota.js';
import { viewOfPod, type PodView } from '../pods/view.js';
import type { KubernetesClient, Selection } from '../kubernetes/client.js';
import { Informer, type InformerOptions } from '../kubernetes/informer.js';
import { NODES, PODS, QUOTAS, type Kind } from '../kubernetes/kinds.js';
import { APPLICATIONS, SCHEDULED_APPLICATIONS } from '../resources/kinds.js';
import { keyOf, type ClusterNode, type Pod, type Resource, type ResourceQuota } from '../kubernetes/objects.js';
import type { BrazierApplication } from '../resources/application.js';
import { LABELS } from '../resources/names.js';
import type { ScheduledApplication } from '../resources/scheduled-application.js';

interface Scope {
  /** An empty list means all namespaces. */
  namespaces: string[];
  checkNodes: boolean;
}

interface Listeners {
  application(key: string): void;
  schedule(key: string): void;
  /** Something has changed that admission depends on. */
  capacity(): void;
}

const ON_A_NODE = 'spec.nodeName!=,status.phase!=Succeeded,status.phase!=Failed';

export class Caches {
  readonly applications: Informer<BrazierApplication, BrazierApplication>;
  readonly schedules: Informer<ScheduledApplication, ScheduledApplication>;
  readonly pods: Informer<Pod, PodView>;
  readonly quotas: Informer<ResourceQuota, QuotaView>;
  readonly nodes?: Informer<ClusterNode, NodeView>;
  readonly unrelatedPods?: Informer<Pod, PodUsage>;
  private readonly podsByApplication = new Map<string, Map<string, PodView>>();

  constructor(client: KubernetesClient, { namespaces, checkNodes }: Scope, listeners: Listeners, log: Logger) {
    const inform = <T extends Resource, Kept>(kind: Kind<T>, options: InformerOptions<T, Kept>) =>
      new Informer(client, kind, options, log);
    const selections: Selection[] = namespaces.length > 0 ? namespaces.map((namespace) => ({ namespace })) : [{}];

    this.applications = inform(APPLICATIONS, {
      selections,
      keep: withoutBookkeeping,
      onChange(now, before) {
        const { metadata } = (now ?? before)!;
        const schedule = metadata.labels?.[LABELS.schedule];
        listeners.application(keyOf(metadata));
        if (schedule) listeners.schedule(keyOf({ namespace: metadata.namespace, name: schedule }));
        listeners.capacity();
      },
    });
    this.schedules = inform(SCHEDULED_APPLICATIONS, {
      selections,
      keep: withoutBookkeeping,
      onChange: (now, before) => listeners.schedule(keyOf((now ?? before)!.metadata)),
    });
    this.pods = inform(PODS, {
      selections: selections.map((selection) => ({ ...selection, labelSelector: LABELS.applicationUid })),
      keep: viewOfPod,
      onChange: (now, before) => {
        if (before) this.removeFromIndex(before);
        if (now) this.addToIndex(now);
        for (const pod of [before, now]) {
          if (pod) listeners.application(applicationKeyOf(pod));
        }
        listeners.capacity();
      },
    });
    this.quotas = inform(QUOTAS, { selections, keep: viewOfQuota, onChange: listeners.capacity });
    if (!checkNodes) return;

    const isOurs = ({ metadata: { namespace, labels = {} } }: Pod) =>
      LABELS.applicationUid in labels && (namespaces.length === 0 || namespaces.includes(namespace));
    this.nodes = inform(NODES, { selections: [{}], keep: viewOfNode, onChange: listeners.capacity });
    this.unrelatedPods = inform(PODS, {
      selections: [{ fieldSelector: ON_A_NODE }],
      keep: (pod) => (isOurs(pod) ? { amounts: {} } : viewOfUnrelatedPod(pod)),
      onChange: listeners.capacity,
    });
  }

  async start(): Promise<void> {
    const { applications, schedules, pods, quotas, nodes, unrelatedPods } = this;
    await Promise.all(
      [applications, schedules, pods, quotas, nodes, unrelatedPods].map((informer) => informer?.start()),
    );
  }

  /** Returns the pods under an application's key, including those of an earlier application of the same name. */
  podsOf(key: string): PodView[] {
    return [...(this.podsByApplication.get(key)?.values() ?? [])];
  }

  private addToIndex(pod: PodView): void {
    const key = applicationKeyOf(pod);
    const pods = this.podsByApplication.get(key) ?? new Map<string, PodView>();
    pods.set(pod.name, pod);
    this.podsByApplication.set(key, pods);
  }

  private removeFromIndex(pod: PodView): void {
    const key = applicationKeyOf(pod);
    const pods = this.podsByApplication.get(key);
    pods?.delete(pod.name);
    if (pods?.size === 0) this.podsByApplication.delete(key);
  }
}

function applicationKeyOf({ namespace, application }: PodView): string {
  return keyOf({ namespace, name: application });
}

export function viewOfUnrelatedPod({ spec }: Pod): PodUsage {
  return { node: spec.nodeName, amounts: amountsOfPod(spec) };
}

/** Drops two fields that make up most of an object. A write of the status ignores them. */
function withoutBookkeeping<T extends Resource>(object: T): T {
  const annotations = { ...object.metadata.annotations };
  delete annotations['kubectl.kubernetes.io/last-applied-configuration'];
  return { ...object, metadata: { ...object.metadata, annotations, managedFields: undefined } };
}
