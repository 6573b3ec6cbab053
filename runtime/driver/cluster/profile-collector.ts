import { CallTree } from '../../shared/profiles/call-tree.js';
import type { StageProfile } from '../../shared/rpc/messages.js';
import type { EventBus } from '../events/events.js';

const PUBLISH_INTERVAL_MS = 3000;

/** Sums the slots' profiles before it publishes them, so that the event log does not grow with the number of slots. */
export class ProfileCollector {
  private readonly waiting = new Map<string, { stageId: number; attempt: number; tree: CallTree }>();
  private timer?: NodeJS.Timeout;

  constructor(private readonly events: EventBus) {}

  add({ stageId, attempt, calls }: StageProfile): void {
    const key = `${stageId} ${attempt}`;
    if (!this.waiting.has(key)) this.waiting.set(key, { stageId, attempt, tree: new CallTree() });
    this.waiting.get(key)!.tree.merge(calls);
    this.timer ??= setTimeout(() => this.publish(), PUBLISH_INTERVAL_MS).unref();
  }

  publish(): void {
    clearTimeout(this.timer);
    this.timer = undefined;
    for (const { stageId, attempt, tree } of this.waiting.values()) {
      this.events.publish({ type: 'stageProfiled', stageId, attempt, calls: tree.nodes });
    }
    this.waiting.clear();
  }
}
