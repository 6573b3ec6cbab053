// These functions read the peak resident memory of processes, as Linux records it.
import { readdirSync, readFileSync } from 'node:fs';

const SAMPLING_MS = 100;

/** Returns `empty` if the read fails, as it does for a process that has just ended. */
function orEmpty(read, empty) {
  try {
    return read();
  } catch {
    return empty;
  }
}

const readProc = (path) => orEmpty(() => readFileSync(`/proc/${path}`, 'utf8'), '');

export function peakMegabytes(pid) {
  return Number(/VmHWM:\s+(\d+)/.exec(readProc(`${pid}/status`))?.[1] ?? 0) / 1024;
}

function parentsByProcess() {
  const pids = orEmpty(() => readdirSync('/proc'), []).filter((name) => /^\d+$/.test(name));
  return pids.map((pid) => [Number(pid), Number(/.*\) \S (\d+)/s.exec(readProc(`${pid}/stat`))?.[1])]);
}

/** Follows a process and all that it starts. `stop` returns each one's peak in megabytes, by process id. */
export function watchPeaks(rootPid) {
  const peaks = new Map([[rootPid, 0]]);
  let samples = 0;
  const sample = () => {
    // Listing all processes costs a hundred times more than reading a few.
    if (samples % 10 === 0) {
      for (const [pid, parent] of parentsByProcess()) {
        if (peaks.has(parent) && !peaks.has(pid)) peaks.set(pid, 0);
      }
    }
    samples++;
    for (const [pid, peak] of peaks) peaks.set(pid, peakMegabytes(pid) || peak);
  };
  const timer = setInterval(sample, SAMPLING_MS).unref();
  return {
    stop() {
      clearInterval(timer);
      sample();
      return peaks;
    },
  };
}
