import { isDeepStrictEqual } from 'node:util';
import type { Manifest, Part } from '../../shared/checkpoint/format.js';
import { describePlace, type Place } from '../../shared/checkpoint/place.js';
import type { CallSite } from '../../shared/closure/call-site.js';
import { hasCode, messageOf } from '../../shared/errors.js';
import { memoizeSuccess } from '../../shared/memoize-success.js';
import type { NodeSpec } from '../../shared/plan/node-spec.js';
import type { Determinism, PlanNode } from '../../shared/plan/node.js';
import type { JobRunner } from '../jobs/job.js';
import type { Checkpoint, CheckpointTarget } from './checkpoint.js';
import type { Checkpoints } from './checkpoints.js';
import { askTaskForVariables, checkpointFingerprintOf, type CheckpointFingerprint } from './fingerprint.js';
import type { CheckpointSource, InheritedJobOptions } from './job-runner.js';
import { useVersionAsFingerprint } from './lineage-fingerprint.js';
import type { NameAndVersion } from './options.js';
import { ageOf, reasonToStartOver, type WantedCheckpoint } from './reuse.js';
import type { RepairOptions } from './recovery.js';
import type { StoredCheckpoint } from './stored-checkpoint.js';
import { partitionerIn, storedFormOf } from './stored-partitioner.js';
import { writeMissing } from './write.js';

const MAX_LOCK_TRIES = 3;

/** A reliable checkpoint is kept in Redis or in a folder. If it has a name, it looks for what an earlier run left. */
export class ReliableCheckpoint implements Checkpoint {
  private readonly open = memoizeSuccess(() => this.load());
  /** This is set if a stored checkpoint took the place of the lineage, which was then never planned. */
  private reusedByVersion?: Manifest;
  /** A repair writes this manifest again if Redis has lost it. */
  private lastManifest?: Manifest;

  constructor(
    private readonly checkpoints: Checkpoints,
    private readonly target: CheckpointTarget,
    private readonly site: CallSite,
    readonly place: Place,
    private readonly named?: NameAndVersion,
  ) {}

  async replacementForLineage(): Promise<NodeSpec | undefined> {
    if (!this.named) return undefined;
    const stored = await this.open();
    const { version } = this.named;
    if (version === undefined || stored.manifest?.version !== version || !stored.isComplete) return undefined;
    this.reusedByVersion = stored.manifest;
    return { ...sourceOf(stored), partitioner: partitionerIn(stored.manifest) };
  }

  attachTo(node: PlanNode): void {
    const { determinism } = node;
    // Whoever reads the node reads the checkpoint, which never changes.
    node.determinism = 'determinate';
    if (this.named?.version !== undefined) {
      const nameAndVersion = JSON.stringify([this.named.name, this.named.version]);
      useVersionAsFingerprint(node, nameAndVersion, this.reusedByVersion?.determinism);
    }
    this.checkpoints.lineages.addCheckpoint(node, determinism);
    this.checkpoints.jobs.writeWhenFirstNeeded(node, async (jobs, inherited) => {
      const source = await this.write(node, determinism, jobs, inherited);
      if (this.place.kind === 'shared' && !this.reusedByVersion) {
        this.checkpoints.lineages.save(node);
        this.checkpoints.jobs.recovery.add(node, (lost, options) => this.repair(lost, options));
      }
      return source;
    });
  }

  private async load(): Promise<StoredCheckpoint> {
    const { checkpoints, place } = this;
    const stored = await (this.named ? checkpoints.openNamed(place) : checkpoints.openUnnamed(place));
    checkpoints.samples.addStored(stored.manifest?.samples ?? {});
    return stored;
  }

  private async write(
    node: PlanNode,
    determinism: Determinism,
    jobs: JobRunner,
    inherited: InheritedJobOptions,
  ): Promise<CheckpointSource> {
    const stored = await this.open();
    if (this.reusedByVersion) {
      this.logReuse(stored, undefined);
      return sourceOf(stored);
    }
    const wanted = await this.describe(node, jobs, inherited);
    const writeWhatIsMissing = async () => {
      const reason = reasonToStartOver(stored, wanted);
      if (this.named) this.logReuse(stored, reason);
      if (reason) await stored.startOver(wanted.description);
      if (!this.named) this.checkpoints.freeWith(node, this.place);
      if (stored.isComplete) return;
      if (this.named && wanted.description.determinism === 'indeterminate') this.warnThatItCannotResume();
      const operation = { kind: 'writeCheckpoint', place: this.place, id: stored.manifest!.id } as const;
      const writer = { ...this.target.helperNode([node], { operation }), operator: 'checkpoint', determinism };
      await writeMissing(stored, jobs, { ...inherited, node: writer, action: 'checkpoint', site: this.site });
    };
    const needsLock =
      this.named !== undefined && (reasonToStartOver(stored, wanted) !== undefined || !stored.isComplete);
    if (needsLock) await this.whileLocked(stored, inherited, writeWhatIsMissing);
    else await writeWhatIsMissing();
    await this.upgradeFingerprint(stored, wanted, inherited);
    return sourceOf(stored);
  }

  /** A restart of Redis loses a lock along with the checkpoint, and that is no reason to fail. */
  private async whileLocked(stored: StoredCheckpoint, { signal }: InheritedJobOptions, change: () => Promise<void>) {
    for (let tries = 1; ; tries++) {
      try {
        return await stored.whileLocked(this.checkpoints.lockHostFor(signal), change);
      } catch (error) {
        if (this.place.kind !== 'shared' || !hasCode(error, 'LOCK_LOST') || tries === MAX_LOCK_TRIES) throw error;
      }
    }
  }

  /** Computes the partitions that Redis has lost. Resolves to whether this run can go on reading the checkpoint. */
  private async repair(node: PlanNode, { orderMatters, ...inherited }: RepairOptions): Promise<boolean> {
    const { lineages, jobs, log } = this.checkpoints;
    const lineage = lineages.get(node);
    if (!lineage) return false;
    const stored = await this.open();
    // Redis loses the manifest along with the records, and taking the lock then finds none.
    this.lastManifest = stored.manifest ?? this.lastManifest;
    if (stored.manifest) await stored.verify();
    if (stored.isComplete && isDeepStrictEqual(sourceOf(stored).splits, node.splits)) return true;

    log.warn(`Redis has lost the checkpoint ${describePlace(this.place)}, so it is computed again.`);
    // Jobs were planned on the promise that a checkpoint never changes, and this lineage cannot make that promise.
    const mustMatch = lineage.determinism === 'indeterminate' || (lineage.determinism === 'unordered' && orderMatters);
    const writeAgain = async () => {
      if (!stored.manifest) await stored.startOver(this.lastManifest!);
      if (mustMatch) await stored.uncommit();
      const operation = { kind: 'writeCheckpoint', place: this.place, id: stored.manifest!.id } as const;
      const helper = this.target.helperNode([lineages.runnableCopyOf(lineage)], { operation });
      const writer = { ...helper, operator: 'checkpoint', determinism: lineage.determinism };
      await writeMissing(stored, jobs, { ...inherited, node: writer, action: 'checkpoint', site: this.site });
    };
    if (this.named) await this.whileLocked(stored, inherited, writeAgain);
    else await writeAgain();

    const source = sourceOf(stored);
    if (mustMatch && !isDeepStrictEqual(checksumsOf(source), checksumsOf(node))) {
      log.warn('Its records came out in another order or with other values, so this run cannot use them.');
      lineages.forget(node);
      return false;
    }
    Object.assign(node, source);
    return true;
  }

  private async describe(node: PlanNode, jobs: JobRunner, inherited: InheritedJobOptions): Promise<WantedCheckpoint> {
    const { named, checkpoints } = this;
    const reliesOnFingerprint = named !== undefined && named.version === undefined;
    const variablesInTasks = async () =>
      reliesOnFingerprint ? askTaskForVariables(this.target, jobs, { ...inherited, site: this.site }) : [];
    const found = await checkpointFingerprintOf(node, checkpoints.setups, variablesInTasks);
    if (reliesOnFingerprint) this.logVariables(found);
    const description = {
      fingerprint: found.fingerprint,
      determinism: found.determinism,
      version: named?.version,
      numPartitions: node.numPartitions,
      partitioner: storedFormOf(node.partitioner),
      samples: named ? checkpoints.samples.used() : {},
    };
    return { description, dependsOnWhatVersion1Missed: found.dependsOnWhatVersion1Missed };
  }

  /** The fingerprints of release 0.1.0, version 1, miss some changes. So one is replaced once it has been accepted. */
  private async upgradeFingerprint(
    stored: StoredCheckpoint,
    { description }: WantedCheckpoint,
    { signal }: InheritedJobOptions,
  ): Promise<void> {
    if (description.version !== undefined || stored.manifest!.fingerprint.version !== undefined) return;
    try {
      await stored.replaceFingerprint(this.checkpoints.lockHostFor(signal), description.fingerprint);
    } catch (error) {
      // The folder may be read-only, which is no reason not to read it.
      this.checkpoints.log.warn(`The fingerprint of ${this.label} could not be upgraded: ${messageOf(error)}`);
    }
  }

  private get label(): string {
    return `the checkpoint ${JSON.stringify(this.named!.name)}`;
  }

  private logVariables({ secrets, readsAllVariables }: CheckpointFingerprint): void {
    const { log } = this.checkpoints;
    if (secrets.length > 0) {
      log.info(`The fingerprint of ${this.label} leaves out these secret variables: ${secrets.join(', ')}.`);
    }
    if (readsAllVariables) {
      const problem = `A function before ${this.label} may read any environment variable, so a change to any discards it.`;
      log.warn(`${problem} Name each one that it needs, as in process.env.MODEL.`);
    }
  }

  private warnThatItCannotResume(): void {
    const problem = `The checkpoint ${JSON.stringify(this.named!.name)} cannot resume if this run stops part way`;
    const reason = 'an operator before it, such as batch, depends on the order of records that a shuffle does not keep';
    const advice = 'Use mapBatchesAsync in the place of batch and mapAsync, or add a checkpoint after the shuffle.';
    this.checkpoints.log.warn(`${problem}, because ${reason}. ${advice}`);
  }

  private logReuse({ manifest, parts, isComplete }: StoredCheckpoint, reason: string | undefined): void {
    const { log } = this.checkpoints;
    const fields = { checkpoint: describePlace(this.place) };
    if (reason) return log.info(`Computing ${this.label}: ${reason}.`, fields);
    const reuse = `${this.label}, which is ${ageOf(manifest!, Date.now())} old`;
    if (isComplete) return log.info(`Reusing ${reuse}.`, fields);
    log.info(
      `Reusing ${parts.size} of ${manifest!.numPartitions} partitions of ${reuse}, and computing the rest.`,
      fields,
    );
  }
}

function sourceOf({ place, manifest, parts }: StoredCheckpoint): CheckpointSource {
  const splits = Array.from({ length: manifest!.numPartitions }, (_, partition) => parts.get(partition));
  return { operation: { kind: 'readCheckpoint', place, id: manifest!.id }, splits };
}

function checksumsOf({ splits }: Pick<PlanNode, 'splits'>): number[][] {
  return (splits as Part[]).map(({ chunks }) => chunks.map(({ crc32 }) => crc32));
}
