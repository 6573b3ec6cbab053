import { reportOf } from '../../shared/errors.js';
import type { Ending, EventBus } from '../events/events.js';
import type { Monitor } from '../monitor/monitor.js';
import { programEnding, stopWatchingExit, watchExit, type ExitWatcher } from './program-outcome.js';

/** Publishes an application's end when its context stops or its process exits, and corrects it if the exit differs. */
export class OutcomeReporter implements ExitWatcher {
  isStopped = false;
  private reported?: Ending;
  private failedStart?: Ending;

  constructor(
    private readonly events: EventBus,
    private readonly monitor: Monitor,
  ) {
    watchExit(this);
  }

  /** The application has failed then, even if its program catches the error. */
  startFailed(error: unknown): void {
    this.failedStart = { outcome: 'FAILED', error: reportOf(error) };
  }

  async contextStopped(): Promise<void> {
    this.report(this.failedStart ?? programEnding());
    await this.monitor.stop();
    this.isStopped = true;
    if (!this.monitor.hasAudience()) stopWatchingExit(this);
  }

  exiting(ending: Ending): void {
    if (!this.failedStart && ending.outcome !== this.reported?.outcome) this.report(ending);
    // Even with no news, the save at the stop may have failed or timed out.
    this.monitor.flushSync();
  }

  release(): void {
    this.monitor.release();
  }

  private report(ending: Ending): void {
    this.reported = ending;
    this.events.publish({ type: 'applicationEnded', ending });
  }
}
