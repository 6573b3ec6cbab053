import * as z from '../../shared/settings/zod.js';
import { BrazierError, messageOf } from '../../shared/errors.js';
import type { Settings } from '../../shared/settings/settings.js';

const POOL_PROPERTY = 'spark.scheduler.pool';
const DEFAULT_POOL = 'default';

const poolSchema = z.strictObject({
  weight: z.number().positive().default(1),
  minShare: z.int().nonnegative().default(0),
  schedulingMode: z.enum(['FIFO', 'FAIR']).default('FIFO'),
});

type Pool = z.infer<typeof poolSchema>;

const UNDECLARED_POOL: Pool = { weight: 1, minShare: 0, schedulingMode: 'FIFO' };

/** Holds what decides a task set's priority. */
export interface Schedulable {
  readonly pool: string | undefined;
  readonly jobId: number;
  readonly running: number;
}

interface Share extends Pick<Pool, 'weight' | 'minShare'> {
  running: number;
}

/** Decides which task set is offered a slot first. */
export class Pools {
  private readonly isFair: boolean;
  private readonly declared: Map<string, Pool>;

  constructor(settings: Settings) {
    this.isFair = settings['spark.scheduler.mode'] === 'FAIR';
    this.declared = parsePools(settings['spark.scheduler.pools']);
  }

  /** Returns the pool that a job's properties name. FIFO mode has no pools. */
  poolOf(properties: Record<string, string>): string | undefined {
    return this.isFair ? (properties[POOL_PROPERTY] ?? DEFAULT_POOL) : undefined;
  }

  /** Sorts task sets by priority. They must come oldest job first, and those that tie keep that order. */
  order<T extends Schedulable>(sets: readonly T[]): readonly T[] {
    if (!this.isFair || sets.length < 2) return sets;
    const shares = new Map<string, Pool & Share & { sets: T[] }>();
    for (const set of sets) {
      const name = set.pool!;
      const pool = this.declared.get(name) ?? UNDECLARED_POOL;
      const share = shares.get(name) ?? { ...pool, running: 0, sets: [] };
      shares.set(name, share);
      share.running += set.running;
      share.sets.push(set);
    }
    return [...shares.values()]
      .sort(byNeed)
      .flatMap((pool) =>
        pool.schedulingMode === 'FAIR' ? pool.sets.sort((a, b) => a.running - b.running) : pool.sets,
      );
  }
}

/** Pools below their minimum share come first, and then those with the fewest tasks for their weight. */
function byNeed(a: Share, b: Share): number {
  const isBelowMinimum = (share: Share) => share.running < share.minShare;
  if (isBelowMinimum(a) !== isBelowMinimum(b)) return isBelowMinimum(a) ? -1 : 1;
  if (isBelowMinimum(a)) return a.running / a.minShare - b.running / b.minShare;
  return a.running / a.weight - b.running / b.weight;
}

function parsePools(text: string | undefined): Map<string, Pool> {
  if (text === undefined) return new Map();
  try {
    return new Map(Object.entries(z.record(z.string(), poolSchema).parse(JSON.parse(text))));
  } catch (error) {
    const issue = error instanceof z.ZodError ? error.issues[0] : undefined;
    const problem = issue ? [...issue.path, issue.message].join(': ') : messageOf(error);
    const form = '{"urgent": {"weight": 3, "minShare": 2, "schedulingMode": "FIFO"}}';
    throw new BrazierError('INVALID_SETTING', `spark.scheduler.pools must be JSON such as ${form}. ${problem}.`);
  }
}
