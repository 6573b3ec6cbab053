import { ByteWriter } from '../values/bytes.js';
import { readFrames, writeFrame } from '../values/frames.js';
import type { Flow } from './flow.js';
import type { TaskRun } from './task-run.js';

/** The same records, for a reader that cannot wait. An async flow is first run to its end. */
export async function synchronous(run: TaskRun, flow: Flow): Promise<Flow> {
  if (!flow.isAsync) return flow;
  const out = new ByteWriter();
  for await (const batch of flow.batches()) writeFrame(out, batch);
  return run.flow(readFrames([out.written()]));
}
