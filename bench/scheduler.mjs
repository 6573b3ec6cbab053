// Drives a driver's real SchedulerBackend and status store with 50 simulated executors, whose tasks end at once. Every
// message is serialized and read back, as on a link. Usage: npm run bench -- scheduler
import { deserialize, serialize } from 'node:v8';
import { SparkContext } from 'brazier';
import { encodeRecords } from '../dist/runtime/shared/values/frames.js';

const EXECUTORS = 50;
const TASKS = 100_000;
const copied = (message) => deserialize(serialize(message));

function simulatedExecutor(executorId) {
  let sendToDriver;
  const outcome = { kind: 'success', result: encodeRecords([1]) };
  return {
    listen(onMessage) {
      sendToDriver = (message) => setImmediate(() => onMessage(copied(message)));
      sendToDriver({ type: 'register', executorId, host: 'simulated', cores: 4, unifiedMemory: 0, offHeapMemory: 0 });
    },
    send(message) {
      const { type, task } = copied(message);
      if (type === 'launch')
        sendToDriver({ type: 'taskEnded', taskId: task.taskId, outcome, metrics: { runTime: 50 } });
    },
    close() {},
  };
}

const sc = await SparkContext.create({ master: 'local[1]' });
const { backend } = sc.engine.driver;
await sc.range(0, 1).count();
backend.release('driver', 'only simulated executors take part');
for (let id = 1; id <= EXECUTORS; id++) backend.accept(simulatedExecutor(String(id)));

const startedAt = performance.now();
const counted = await sc.range(0, TASKS, 1, TASKS).count();
console.log(`${counted} tasks, ${Math.round(counted / ((performance.now() - startedAt) / 1000))} a second`);
await sc.stop();
