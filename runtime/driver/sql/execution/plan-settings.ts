import { MIB } from '../../../shared/settings/units.js';
import { sqlMemoryOfSlot } from '../../../shared/sql/database/memory.js';
import type { Engine } from '../../engine/engine.js';
import type { PlanSettings } from '../planner/relations/context.js';

const DEFAULT_BROADCAST_BYTES = 10 * MIB;
/** A hash table takes a few times the size of its rows, and the rest of the task needs memory too. */
const BROADCAST_SHARE_OF_MEMORY = 1 / 6;

export function planSettingsOf({ settings, driver, defaultParallelism }: Engine): PlanSettings {
  const threshold = settings['spark.sql.autoBroadcastJoinThreshold'];
  const fitting = sqlMemoryOfSlot(settings, driver.master.cores) * BROADCAST_SHARE_OF_MEMORY;
  return {
    cores: defaultParallelism,
    partitionBytes: Math.max(1, settings['spark.sql.adaptive.advisoryPartitionSizeInBytes']),
    maxBuckets: settings['spark.sql.shuffle.partitions'],
    broadcastBytes: threshold ?? DEFAULT_BROADCAST_BYTES,
    maxBroadcastBytes: threshold ?? fitting,
    maxJoinFilterBytes: fitting,
  };
}
