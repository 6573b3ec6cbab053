// Runs one job of jobs.mjs on one engine, in a process of its own.
import { execFileSync, spawn } from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { createReadStream, existsSync, readdirSync, readFileSync, renameSync, rmSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';
import { program, sparkHome } from '../scripts/programs.mjs';
import { peakMegabytes, watchPeaks } from './peak-memory.mjs';
import { startBenchRedis } from './redis.mjs';

export const CACHE = join(homedir(), '.cache/brazier-bench');
const OUT = join(CACHE, 'out');
const SAVING_JOBS = ['sort', 'sortby'];
const SPILL_THRESHOLD = 'spark.shuffle.spill.numElementsForceSpillThreshold';
const here = (name) => fileURLToPath(new URL(name, import.meta.url));

export function inputsFor(scale, seed) {
  // The name changes with the generator, so that older inputs are not used.
  const generator = createHash('sha256')
    .update(readFileSync(here('generate.mjs')))
    .digest('hex')
    .slice(0, 8);
  const data = join(CACHE, `data-${scale}-${seed}-${generator}`);
  if (!existsSync(data)) {
    execFileSync(process.execPath, [here('generate.mjs'), `${data}.partial`, scale, seed]);
    renameSync(`${data}.partial`, data);
  }
  return data;
}

export function spark({ master, memory, data, spillAfter }) {
  const home = sparkHome();
  const jar = join(CACHE, 'peer.jar');
  const compiler = ['-cp', `${home}/jars/*`, 'scala.tools.nsc.Main', '-usejavacp'];
  execFileSync(program('java'), [...compiler, '-d', jar, here('Peer.scala'), here('RecordJobs.scala')]);
  const env = { SPARK_HOME: home, SPARK_LOCAL_IP: '127.0.0.1', SPARK_SCALA_VERSION: '2.13' };
  const executorMegabytes = /^local-cluster\[.*,(\d+)]$/.exec(master)?.[1];
  const options = [
    ...['--master', master],
    ...(executorMegabytes ? ['--conf', `spark.executor.memory=${executorMegabytes}m`] : ['--driver-memory', memory]),
    ...['--conf', 'spark.ui.enabled=false'],
    ...['--conf', 'spark.serializer=org.apache.spark.serializer.KryoSerializer'],
    ...(spillAfter ? ['--conf', `${SPILL_THRESHOLD}=${spillAfter}`] : []),
  ];
  return (job) => measure(job, `${home}/bin/spark-submit`, [...options, '--class', 'Peer', jar, job, data, OUT], env);
}

export function brazier({ master, memory, data, useRedis, redisMemory, spillAfter, compress }) {
  return async (job) => {
    const redis = useRedis ? await startBenchRedis(redisMemory) : undefined;
    const conf = {
      'spark.ui.enabled': false,
      'spark.executor.memory': master.startsWith('local-cluster') ? undefined : memory,
      'spark.redis.url': redis?.url,
      'spark.shuffle.compress': compress,
      [SPILL_THRESHOLD]: spillAfter,
    };
    try {
      const run = await measure(job, process.execPath, [
        here('jobs.mjs'),
        job,
        data,
        OUT,
        master,
        JSON.stringify(conf),
      ]);
      if (!redis) return run;
      return { ...run, megabytes: run.megabytes + peakMegabytes(redis.pid), redis: await redis.traffic() };
    } finally {
      await redis?.stop();
    }
  };
}

export function duckdb({ data }) {
  return (job) => measure(job, process.execPath, [here('duckdb.mjs'), job, data, OUT]);
}

/**
 * Runs a job and measures it. `start` is timed as a whole process, and every other job from a ready context to its
 * result.
 */
async function measure(job, command, args, env = {}) {
  rmSync(OUT, { recursive: true, force: true });
  const startedAt = performance.now();
  const child = spawn(command, args, { env: { ...process.env, ...env }, stdio: ['ignore', 'pipe', 'pipe'] });
  const watcher = watchPeaks(child.pid);
  const [printed, logged, [code]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, 'exit')]);
  const wholeSeconds = (performance.now() - startedAt) / 1000;
  const megabytes = [...watcher.stop().values()].reduce((sum, peak) => sum + peak);
  if (code !== 0) throw new Error(`${job} failed under ${command}:\n${logged.slice(-4000)}`);
  const { seconds, result, spilledBytes } = JSON.parse(
    printed.split('\n').find((line) => line.startsWith('{"seconds"')),
  );
  return {
    seconds: job === 'start' ? wholeSeconds : seconds,
    megabytes,
    spilledBytes,
    result: SAVING_JOBS.includes(job) ? await digestOfOutput() : result,
  };
}

async function digestOfOutput() {
  const hash = createHash('sha256');
  const parts = readdirSync(OUT).filter((name) => name.startsWith('part-'));
  for (const name of parts.sort()) {
    for await (const chunk of createReadStream(join(OUT, name))) hash.update(chunk);
  }
  rmSync(OUT, { recursive: true });
  return hash.digest('hex');
}
