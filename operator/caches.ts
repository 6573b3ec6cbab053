// All that the operator knows of the cluster.
import type { Logger } from '../runtime/log/logger.js';
import { amountsOf, amountsOfPod } from './admission/amounts.js';
import { viewOfNode, type NodeView } from './admission/placement.js';
import type { Occupant } from './admission/plan.js';
import type { QuotaView } from './admission/room.js';
import { viewOfPod, type PodView } from './application/pod-view.js';
import type { KubernetesClient, Selection } from './kubernetes/client.js';
import { Informer, type InformerOptions } from './kubernetes/informer.js';
import { APPLICATIONS, NODES, PODS, QUOTAS, SCHEDULED_APPLICATIONS, type Kind } from './kubernetes/kinds.js';
import { keyOf, type ClusterNode, type Pod, type Resource, type ResourceQuota } from './kubernetes/objects.js';
import type { Application } from './resources/application.js';
import { LABELS } from './resources/names.js';
import type { ScheduledApplication } from './resources/scheduled-application.js';

export interface Scope {
  /** None means all. */
  namespaces: string[];
  checkNodes: boolean;
}

export interface Listeners {
  application(key: string): void;
  schedule(key: string): void;
  /** Something has changed that admission depends on. */
  room(): void;
}

const ON_A_NODE = 'spec.nodeName!=,status.phase!=Succeeded,status.phase!=Failed';

export class Caches {
  readonly applications: Informer<Application, Application>;
  readonly schedules: Informer<ScheduledApplication, ScheduledApplication>;
  readonly pods: Informer<Pod, PodView>;
  readonly quotas: Informer<ResourceQuota, QuotaView>;
  readonly nodes?: Informer<ClusterNode, NodeView>;
  readonly unrelatedPods?: Informer<Pod, Occupant>;
  private readonly podsByApplication = new Map<string, Map<string, PodView>>();

  constructor(client: KubernetesClient, { namespaces, checkNodes }: Scope, tell: Listeners, log: Logger) {
    const inform = <T extends Resource, Kept>(kind: Kind<T>, options: InformerOptions<T, Kept>) =>
      new Informer(client, kind, options, log);
    const selections: Selection[] = namespaces.length > 0 ? namespaces.map((namespace) => ({ namespace })) : [{}];

    this.applications = inform(APPLICATIONS, {
      selections,
      keep: withoutBookkeeping,
      onChange(now, before) {
        const { metadata } = (now ?? before)!;
        const schedule = metadata.labels?.[LABELS.schedule];
        tell.application(keyOf(metadata));
        if (schedule) tell.schedule(keyOf({ namespace: metadata.namespace, name: schedule }));
        tell.room();
      },
    });
    this.schedules = inform(SCHEDULED_APPLICATIONS, {
      selections,
      keep: withoutBookkeeping,
      onChange: (now, before) => tell.schedule(keyOf((now ?? before)!.metadata)),
    });
    this.pods = inform(PODS, {
      selections: selections.map((selection) => ({ ...selection, labelSelector: LABELS.applicationUid })),
      keep: viewOfPod,
      onChange: (now, before) => {
        if (before) tell.application(this.index(before, false));
        if (now) tell.application(this.index(now, true));
        tell.room();
      },
    });
    this.quotas = inform(QUOTAS, { selections, keep: viewOfQuota, onChange: tell.room });
    if (!checkNodes) return;

    const isOurs = ({ metadata: { namespace, labels = {} } }: Pod) =>
      LABELS.applicationUid in labels && (namespaces.length === 0 || namespaces.includes(namespace));
    this.nodes = inform(NODES, { selections: [{}], keep: viewOfNode, onChange: tell.room });
    this.unrelatedPods = inform(PODS, {
      selections: [{ fieldSelector: ON_A_NODE }],
      keep: (pod) => (isOurs(pod) ? { amounts: {} } : viewOfUnrelatedPod(pod)),
      onChange: tell.room,
    });
  }

  async start(): Promise<void> {
    const { applications, schedules, pods, quotas, nodes, unrelatedPods } = this;
    await Promise.all(
      [applications, schedules, pods, quotas, nodes, unrelatedPods].map((informer) => informer?.start()),
    );
  }

  /** Those of an earlier application of the same name too. */
  podsOf(key: string): PodView[] {
    return [...(this.podsByApplication.get(key)?.values() ?? [])];
  }

  private index(pod: PodView, isPresent: boolean): string {
    const key = keyOf({ namespace: pod.namespace, name: pod.application });
    const pods = this.podsByApplication.get(key) ?? new Map<string, PodView>();
    if (isPresent) pods.set(pod.name, pod);
    else pods.delete(pod.name);
    if (pods.size > 0) this.podsByApplication.set(key, pods);
    else this.podsByApplication.delete(key);
    return key;
  }
}

export function viewOfUnrelatedPod({ spec }: Pod): Occupant {
  return { node: spec.nodeName, amounts: amountsOfPod(spec) };
}

/** A write of the status ignores these, and they are most of an object. */
function withoutBookkeeping<T extends Resource>(object: T): T {
  const annotations = { ...object.metadata.annotations };
  delete annotations['kubectl.kubernetes.io/last-applied-configuration'];
  return { ...object, metadata: { ...object.metadata, annotations, managedFields: undefined } };
}

function viewOfQuota({ metadata, spec, status }: ResourceQuota): QuotaView {
  // One with scopes may not cover our pods. If it does, its refusal shows in the application's status.
  const isScoped = Boolean(spec?.scopes?.length || spec?.scopeSelector);
  const { namespace, name } = metadata;
  return { namespace, name, hard: isScoped ? {} : amountsOf(spec?.hard), used: amountsOf(status?.used) };
}
