/**
 * These modules call `travelsByName`, and each has its file under `runtime/`. Object files, checkpoints and fingerprints
 * hold a module's id, so the id stays the same when the file moves.
 */
export const MODULE_FILES: Record<string, string> = {
  'closure/by-name.js': 'shared/closure/by-name.js',
  'rdd/partitioners.js': 'driver/operators/partitioners.js',
  'record-functions/in-place.js': 'shared/record-functions/in-place.js',
  'sql/hashes.js': 'shared/sql/values/hashes.js',
  'sql/partition-type.js': 'shared/sql/values/partition-type.js',
  'task/accumulator-rules.js': 'shared/variables/accumulator-rules.js',
  'task/accumulator.js': 'shared/variables/accumulator.js',
  'task/broadcast.js': 'shared/variables/broadcast.js',
  'task/distinct-counter.js': 'shared/statistics/distinct-counter.js',
  'task/executor-local.js': 'shared/variables/executor-local.js',
  'task/folders.js': 'shared/record-functions/folds.js',
  'task/map-async.js': 'shared/async-calls/map-async.js',
  'task/map-with-memo.js': 'shared/async-calls/map-with-memo.js',
  'task/pipe.js': 'shared/record-functions/pipe.js',
  'task/random.js': 'shared/sampling/random.js',
  'task/rate-limit.js': 'shared/async-calls/rate-limit.js',
  'task/records.js': 'shared/record-functions/records.js',
  'task/sampling.js': 'shared/sampling/sampling.js',
  'task/statistics.js': 'shared/statistics/statistics.js',
  'task/task-context.js': 'shared/task/task-context.js',
};

export function moduleIdOf(file: string): string {
  // Tests load the TypeScript source, and Windows has its own separator.
  const built = file.replace(/\.ts$/, '.js').replaceAll('\\', '/');
  const id = Object.keys(MODULE_FILES).find((each) => MODULE_FILES[each] === built);
  if (id === undefined) throw new Error(`${built} calls travelsByName, so MODULE_FILES must list it.`);
  return id;
}
