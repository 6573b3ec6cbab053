// Runs a list of queries on one engine, in a process of its own.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { createInterface } from 'node:readline';
import { text } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';
import { program, sparkHome } from '../../scripts/programs.mjs';
import { median } from '../median.mjs';
import { peakMegabytes, watchPeaks } from '../peak-memory.mjs';
import { startBenchRedis } from '../redis.mjs';

const here = (name) => fileURLToPath(new URL(name, import.meta.url));

export function onDuckDb(job) {
  return measure(process.execPath, [here('run-queries.mjs'), JSON.stringify({ ...job, engine: 'duckdb' })]);
}

/** A `local-cluster` gets a new Redis, whose memory is limited by `redisMemory`. */
export async function onBrazier(job, { master, conf, redisMemory }) {
  const redis = master.startsWith('local-cluster') ? await startBenchRedis(redisMemory) : undefined;
  const settings = { 'spark.ui.enabled': false, 'spark.redis.url': redis?.url, ...conf };
  try {
    const argument = JSON.stringify({ ...job, engine: 'brazier', master, conf: settings });
    const run = await measure(process.execPath, [here('run-queries.mjs'), argument]);
    if (!redis) return run;
    return { ...run, megabytes: run.megabytes + peakMegabytes(redis.pid), redis: await redis.traffic() };
  } finally {
    await redis?.stop();
  }
}

export function onSpark(job) {
  const home = sparkHome();
  // The copy from conda-forge has a Python of its own.
  const ownPython = join(home, '../../../../bin/python');
  const env = {
    SPARK_HOME: home,
    SPARK_LOCAL_IP: '127.0.0.1',
    PYSPARK_PYTHON: existsSync(ownPython) ? ownPython : 'python3',
    PATH: `${dirname(program('java'))}:${process.env.PATH}`,
  };
  const options = [
    ...['--master', 'local[2]', '--driver-memory', '4g'],
    ...['--conf', 'spark.ui.enabled=false', '--conf', 'spark.sql.shuffle.partitions=8'],
  ];
  return measure(`${home}/bin/spark-submit`, [...options, here('peer.py'), JSON.stringify(job)], env);
}

async function measure(command, args, env = {}) {
  const began = performance.now();
  const child = spawn(command, args, { env: { ...process.env, ...env }, stdio: ['ignore', 'pipe', 'pipe'] });
  const watcher = watchPeaks(child.pid);
  const [results, logged, [code]] = await Promise.all([
    resultsOf(child.stdout, began),
    text(child.stderr),
    once(child, 'exit'),
  ]);
  const peaks = watcher.stop();
  if (code !== 0) throw new Error(`${command} failed:\n${logged.slice(-4000)}`);
  const children = [...peaks].filter(([pid]) => pid !== child.pid).map(([, megabytes]) => megabytes);
  const megabytes = [...peaks.values()].reduce((sum, peak) => sum + peak);
  return { results, megabytes, executorMegabytes: Math.max(0, ...children) };
}

async function resultsOf(output, began) {
  const results = [];
  for await (const line of createInterface({ input: output })) {
    if (!line.startsWith('{"name"')) continue;
    const secondsSinceStart = (performance.now() - began) / 1000;
    const result = JSON.parse(line);
    results.push({ ...result, seconds: result.times && median(result.times), secondsSinceStart });
  }
  return results;
}
