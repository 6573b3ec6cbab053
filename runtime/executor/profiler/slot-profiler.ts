import { console as inspectorConsole, Session, type Profiler } from 'node:inspector';
import { useUniqueLines } from '../../shared/closure/original-lines.js';
import type { StagePlan } from '../../shared/plan/stage.js';
import type { StageProfile } from '../../shared/rpc/messages.js';
import { callsOf } from './samples.js';

const SAMPLING_INTERVAL_MICROSECONDS = 10_000;
/** Short tasks share a report, since making one costs about as much as running one of them. */
const MIN_MS_PER_REPORT = 100;
/** A long task reports while it runs. */
const MAX_MS_PER_REPORT = 2000;
const IDLE_MS_BEFORE_STOP = 10_000;

/**
 * Samples the stack of a slot's thread, and reports the samples of each stage attempt.
 *
 * To start its profiler, V8 walks the whole heap. So one recording always begins before the last one ends, which keeps
 * the profiler running. Only `console.profile` lets recordings overlap.
 */
export class SlotProfiler {
  private readonly session = new Session();
  private finished?: Profiler.Profile;
  private recordingCount = 0;
  private recording?: string;
  /** The recording holds samples of this stage attempt, if of any. */
  private stage?: StagePlan;
  /** The recording covers this many milliseconds of tasks, apart from the time since `runningSince`. */
  private taskTime = 0;
  private runningSince?: number;
  private readonly idleTimer = setTimeout(() => this.stopIfIdle(), IDLE_MS_BEFORE_STOP).unref();

  constructor(private readonly report: (profile: StageProfile) => void) {
    useUniqueLines();
    this.session.connect();
    // A session within the thread answers and notifies synchronously.
    this.session.on('Profiler.consoleProfileFinished', ({ params }) => {
      this.finished = params.profile;
    });
    this.session.post('Profiler.enable');
    this.session.post('Profiler.setSamplingInterval', { interval: SAMPLING_INTERVAL_MICROSECONDS });
  }

  taskStarted(stage: StagePlan): void {
    if (this.stage !== stage) this.startRecording();
    this.stage = stage;
    this.runningSince = performance.now();
  }

  /** A busy task never reaches the event loop, so no timer can do this. */
  taskContinues(): void {
    if (this.runningSince === undefined || performance.now() - this.runningSince < MAX_MS_PER_REPORT) return;
    this.taskEnded();
    this.runningSince = performance.now();
  }

  taskEnded(): void {
    this.taskTime += performance.now() - this.runningSince!;
    this.runningSince = undefined;
    this.idleTimer.refresh();
    if (this.taskTime >= MIN_MS_PER_REPORT) this.startRecording();
  }

  stageClosed(taskSetId: number): void {
    if (this.stage?.taskSetId !== taskSetId) return;
    if (this.taskTime > 0) this.startRecording();
    this.stage = undefined;
  }

  private startRecording(): void {
    this.recordingCount++;
    const next = `brazier ${this.recordingCount}`;
    inspectorConsole.profile(next);
    this.endRecording();
    this.recording = next;
  }

  private endRecording(): void {
    if (this.recording === undefined) return;
    inspectorConsole.profileEnd(this.recording);
    const { stage, finished, taskTime } = this;
    this.recording = undefined;
    this.finished = undefined;
    this.taskTime = 0;
    if (!stage || !finished || taskTime === 0) return;
    const calls = callsOf(finished, taskTime * 1000);
    if (calls.some(({ selfTime }) => selfTime > 0)) {
      this.report({ stageId: stage.stageId, attempt: stage.attempt, calls });
    }
  }

  private stopIfIdle(): void {
    if (this.runningSince !== undefined) return;
    this.endRecording();
    this.stage = undefined;
  }
}
