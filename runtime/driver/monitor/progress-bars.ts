import { formatCount } from '../../shared/format.js';
import type { StageRecord } from './records/stage.js';
import type { StatusStore } from './store/status-store.js';

const SHOW_AFTER_MS = 500;
const REFRESH_MS = 200;
const MAX_BARS = 3;
const MAX_BAR_WIDTH = 40;
const MIN_BAR_WIDTH = 10;
/** Readline writes these when a shell is resized during a job. They leave the line blank, so the bars may go on. */
const EMPTY_LINE_REDRAWS: unknown[] = ['\x1b[1G', '\x1b[0J', ' '];

type Progress = Pick<StageRecord, 'id' | 'name' | 'completed' | 'numTasks'> & { totals: { running: number } };

/**
 * Formats one line. It is narrower than the terminal, since a line that wraps could not be erased. The label is ASCII,
 * so that its width is known.
 */
function progressLine({ id, name, completed, numTasks, totals }: Progress, columns: number): string {
  const total = formatCount(numTasks);
  const counts = `${formatCount(completed).padStart(total.length)}/${total}, ${totals.running} running`;
  const label = `Stage ${id} ${name.replace(/[^ -~]/g, '?')}`;
  const room = columns - 1 - counts.length - 2;
  const width = Math.max(MIN_BAR_WIDTH, Math.min(MAX_BAR_WIDTH, room - label.length));
  const filled = Math.min(width, Math.floor((width * completed) / Math.max(1, numTasks)));
  const bar = '█'.repeat(filled) + '░'.repeat(width - filled);
  return `${label.slice(0, Math.max(0, room - width))} ${bar} ${counts}`.slice(0, columns - 1);
}

/** Shows the stages that have run for a while at the foot of the terminal, and leaves no trace of them. */
export class ProgressBars {
  private timer?: NodeJS.Timeout;
  private linesShown = 0;
  /** The program has begun a line and not ended it. */
  private midLine = false;
  private restore: (() => void)[] = [];
  private write: (text: string) => unknown = () => {};

  constructor(private readonly store: StatusStore) {}

  /** Starts or stops the bars. The monitor calls it when a job has started or ended. */
  update(): void {
    if (this.store.jobCounts.RUNNING === 0) return this.stop();
    if (this.timer) return;
    this.timer = setInterval(() => this.draw(), REFRESH_MS).unref();
    this.write = process.stderr.write.bind(process.stderr);
    const erase = () => this.erase();
    process.once('exit', erase);
    this.restore = [process.stdout, process.stderr]
      .filter(({ isTTY }) => isTTY)
      .map((it) => this.eraseBeforeWrites(it));
    this.restore.push(() => process.off('exit', erase));
  }

  stop(): void {
    this.erase();
    clearInterval(this.timer);
    this.timer = undefined;
    this.midLine = false;
    for (const restore of this.restore.splice(0)) restore();
  }

  private eraseBeforeWrites(stream: NodeJS.WriteStream): () => void {
    const original = stream.write;
    const wrapper = (...args: [string | Uint8Array, ...unknown[]]): boolean => {
      this.erase();
      const last = args[0]?.at?.(-1);
      if (last !== undefined && !EMPTY_LINE_REDRAWS.includes(args[0])) this.midLine = last !== '\n' && last !== 0x0a;
      return Reflect.apply(original, stream, args) as boolean;
    };
    stream.write = wrapper;
    return () => {
      if (stream.write === wrapper) stream.write = original;
    };
  }

  private draw(): void {
    if (this.midLine) return;
    const { now, activeStages } = this.store;
    const stages = [...activeStages].filter(({ submitted }) => now - submitted! >= SHOW_AFTER_MS).slice(0, MAX_BARS);
    if (stages.length === 0) return this.erase();
    this.replace(stages.map((stage) => progressLine(stage, process.stderr.columns || 80)));
  }

  private erase(): void {
    if (this.linesShown > 0) this.replace([]);
  }

  private replace(lines: string[]): void {
    const up = this.linesShown > 1 ? `\x1b[${this.linesShown - 1}A` : '';
    this.linesShown = 0;
    this.write(`\r${up}\x1b[J${lines.join('\n')}`);
    this.linesShown = lines.length;
  }
}
