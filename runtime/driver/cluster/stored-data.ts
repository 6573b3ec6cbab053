import { shufflePrefix } from '../../shared/store/store-keys.js';
import type { ContextCleaner } from './context-cleaner.js';
import type { SourceHost } from './executor-source.js';
import type { SchedulerBackend } from './scheduler-backend.js';

/** Has the cleaner free each shuffle and each cache, once the program has dropped the RDDs that could read it. */
export function freeDroppedData(
  { application, store, events }: SourceHost,
  backend: SchedulerBackend,
  cleaner: ContextCleaner,
): void {
  const watched = new WeakSet<object>();
  const watch = (target: object, free: () => unknown) => {
    if (!watched.has(target)) cleaner.whenDropped(target, free);
    watched.add(target);
  };
  // These functions take ids, so that what they return holds no node.
  const unpersisting = (nodeId: number) => () => backend.unpersist(nodeId);
  const dropping = (shuffleId: number) => () => dropShuffle({ application, store }, backend, shuffleId);

  backend.onStoring = (shuffle, persisted) => {
    if (shuffle) watch(shuffle, dropping(shuffle.shuffleId));
    for (const node of persisted) watch(node, unpersisting(node.id));
  };
  events.subscribe((event) => {
    if (event.type === 'taskEnded') cleaner.stored(event.metrics.shuffleWriteBytes ?? 0);
    if (event.type === 'blockUpdated') cleaner.stored(event.memoryBytes + event.diskBytes);
  });
}

export function dropShuffle(
  { application, store }: Pick<SourceHost, 'application' | 'store'>,
  backend: SchedulerBackend,
  shuffleId: number,
): Promise<void> {
  backend.dropShuffle(shuffleId);
  return store.removePrefix(shufflePrefix(application, shuffleId));
}
