import { isDeepStrictEqual } from 'node:util';
import type { Manifest } from '../../checkpoint/format.js';
import { describePlace, type Place } from '../../checkpoint/place.js';
import type { CallSite } from '../../closure/call-site.js';
import type { Determinism, PlanNode } from '../../plan/node.js';
import type { PartitionerPlan } from '../../plan/partitioner.js';
import type { NodeSpec, Recipe } from '../../rdd/recipe.js';
import type { Checkpoint, Checkpoints } from './checkpoints.js';
import type { RunJob, Stump, Trigger } from './job-runner.js';
import { printOf, vouchFor } from './lineage-print.js';
import { ageOf, reasonToRecompute } from './reuse.js';
import { StoredCheckpoint } from './stored-checkpoint.js';
import { writeMissing } from './write.js';

export interface Naming {
  name: string;
  version?: string;
}

/** A checkpoint in Redis or in a folder. With a name, it looks for what an earlier run left. */
export class ReliableCheckpoint implements Checkpoint {
  private opening?: Promise<StoredCheckpoint>;
  /** Set if a stored checkpoint took the place of the lineage, which was then never planned. */
  private standIn?: Manifest;

  constructor(
    private readonly checkpoints: Checkpoints,
    private readonly recipe: Recipe,
    private readonly site: CallSite,
    readonly place: Place,
    private readonly naming?: Naming,
  ) {}

  async shortcut(): Promise<NodeSpec | undefined> {
    if (!this.naming) return undefined;
    const stored = await this.open();
    const { version } = this.naming;
    if (version === undefined || stored.manifest?.version !== version || !stored.isComplete) return undefined;
    this.standIn = stored.manifest;
    return { ...stumpOf(stored), partitioner: partitionerIn(stored.manifest) };
  }

  adopt(node: PlanNode): void {
    const { determinism } = node;
    // Whoever reads the node reads the checkpoint, which never changes.
    node.determinism = 'determinate';
    if (this.naming?.version !== undefined) {
      const word = JSON.stringify([this.naming.name, this.naming.version]);
      vouchFor(node, word, this.standIn?.determinism);
    }
    this.checkpoints.jobs.expect(node, (run, trigger) => this.save(node, determinism, run, trigger));
  }

  private open(): Promise<StoredCheckpoint> {
    const load = async () => {
      const stored = new StoredCheckpoint(this.place, await this.checkpoints.filesAt(this.place));
      if (this.naming) await stored.load();
      this.checkpoints.samples.offer(stored.manifest?.samples ?? {});
      return stored;
    };
    return (this.opening ??= load().catch((error: unknown) => {
      this.opening = undefined;
      throw error;
    }));
  }

  private async save(node: PlanNode, determinism: Determinism, run: RunJob, trigger: Trigger): Promise<Stump> {
    const stored = await this.open();
    const wanted = this.standIn ?? {
      ...printOf(node),
      version: this.naming?.version,
      numPartitions: node.numPartitions,
      partitioner: storedFormOf(node.partitioner),
      samples: this.naming ? this.checkpoints.samples.used() : {},
    };
    const reason = stored.manifest ? reasonToRecompute(stored.manifest, wanted, stored.isComplete) : absenceOf(stored);
    const misfit = reason ?? (fits(stored.manifest!, node) ? undefined : 'its partitions have changed');
    if (this.naming) this.report(stored, misfit);
    if (misfit) await stored.begin(wanted);
    if (!this.naming) this.checkpoints.freeWith(node, this.place);
    if (!stored.isComplete) {
      const operation = { kind: 'writeCheckpoint', place: this.place, id: stored.manifest!.id } as const;
      const writer = { ...this.recipe.helperNode([node], { operation }), operator: 'checkpoint', determinism };
      await writeMissing(stored, run, { ...trigger, node: writer, action: 'checkpoint', site: this.site });
    }
    return stumpOf(stored);
  }

  private report({ manifest, parts, isComplete }: StoredCheckpoint, reason: string | undefined): void {
    const { log } = this.checkpoints;
    const checkpoint = `the checkpoint ${JSON.stringify(this.naming!.name)}`;
    const fields = { checkpoint: describePlace(this.place) };
    if (reason) return log.info(`Computing ${checkpoint}: ${reason}.`, fields);
    const reuse = `${checkpoint}, which is ${ageOf(manifest!, Date.now())} old`;
    if (isComplete) return log.info(`Reusing ${reuse}.`, fields);
    log.info(
      `Reusing ${parts.size} of ${manifest!.numPartitions} partitions of ${reuse}, and computing the rest.`,
      fields,
    );
  }
}

function absenceOf(stored: StoredCheckpoint): string {
  return stored.hasDamagedManifest ? 'its manifest is damaged' : 'none is stored yet';
}

/** A node that was planned before it got its checkpoint has children that count on its partitions. */
function fits({ numPartitions, partitioner }: Manifest, node: PlanNode): boolean {
  return numPartitions === node.numPartitions && isDeepStrictEqual(partitioner, storedFormOf(node.partitioner));
}

function stumpOf({ place, manifest, parts }: StoredCheckpoint): Stump {
  const splits = Array.from({ length: manifest!.numPartitions }, (_, partition) => parts.get(partition));
  return { operation: { kind: 'readCheckpoint', place, id: manifest!.id }, splits };
}

/** A custom partitioner is code, which has no stored form. */
function storedFormOf(partitioner: PartitionerPlan | undefined): Manifest['partitioner'] {
  if (partitioner?.kind === 'hash') return { kind: 'hash' };
  if (partitioner?.kind !== 'range') return undefined;
  return {
    kind: 'range',
    ascending: partitioner.ascending,
    bounds: Buffer.from(partitioner.bounds).toString('base64'),
  };
}

function partitionerIn({ partitioner, numPartitions }: Manifest): PartitionerPlan | undefined {
  if (partitioner?.kind !== 'range') return partitioner && { kind: 'hash', numPartitions };
  return { ...partitioner, numPartitions, bounds: new Uint8Array(Buffer.from(partitioner.bounds, 'base64')) };
}
