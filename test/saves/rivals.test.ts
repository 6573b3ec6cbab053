// Two drivers use one folder at the same time.
import { describe, expect, test } from 'vitest';
import { bucket, disk, rowsOrRefusal } from './drivers.js';
import { APPEND, forEachStep, IS_LONG_RUN, nthStep, OVERWRITE, SCENARIOS } from './scenarios.js';

const ignoresConditions = (request, answer) =>
  answer({ ...request, headers: { ...request.headers, 'if-none-match': '' } });
const places = { disk: disk(), S3: bucket(), 'S3 without If-None-Match': bucket(ignoresConditions) };
const rowsOf = (tag, files) => ({ 'day=a/': Array.from({ length: files }, (_, file) => `${tag} ${file}`) });

describe.each(IS_LONG_RUN ? Object.keys(places) : ['disk'])('on %s', async (name) => {
  const place = places[name];
  const [first, second] = [await place.driver(), await place.driver()];

  test('two writers race 100 times, and each save is there whole or not at all', async () => {
    const [a, b] = [rowsOf('A', 3), rowsOf('B', 2)];
    const [rowsA, rowsB] = [a['day=a/'], b['day=a/']];
    const race = async (round) => {
      const { mode } = SCENARIOS[round % SCENARIOS.length];
      const folder = place.fresh();
      const results = await Promise.allSettled([first.save(folder, mode, a), second.save(folder, mode, b)]);
      const refusals = results.flatMap(({ reason }) => reason?.code ?? []);
      expect(refusals).toEqual(mode === 'error' ? ['OUTPUT_EXISTS'] : []);
      const winners = [rowsA, rowsB].filter((_, index) => results[index].status === 'fulfilled');
      expect(mode === 'append' ? [[...rowsA, ...rowsB]] : winners).toContainEqual(await first.read(folder));
      expect(place.leftovers(folder)).toEqual([]);
    };
    for (let round = 0; round < 100; round += 4) await Promise.all([0, 1, 2, 3].map((next) => race(round + next)));
  });
});

describe.each(IS_LONG_RUN ? ['disk', 'S3'] : ['disk'])('on %s', async (name) => {
  const place = places[name];
  const [driver, reader] = [await place.driver(), await place.driver({ 'spark.files.lockTimeout': '1ms' })];
  const scenarios = IS_LONG_RUN ? SCENARIOS : [OVERWRITE];
  // These take every name that the stopped driver may still publish or remove.
  const successorRows = { 'day=a/': ['next a0', 'next a1'], 'day=b/': ['next b0'], 'day=c/': ['next c0'] };

  async function stop(folder, step, work) {
    const sleeper = await place.driver();
    const wake = await sleeper.haltAt(nthStep(step), work);
    place.expireLocks(folder);
    return wake && { wake, stoppedAt: sleeper.steps.at(-1) };
  }

  /** The driver holds no lock before its first step, and none after it has removed its own. */
  const holdsLock = (folder) => place.names(folder).some((file) => /^_brazier\/lock-\d+$/.test(file));

  test.each(scenarios)(
    'a holder in mode $mode that is stopped at any step does no harm to the overwrite that takes over',
    async (scenario) => {
      await forEachStep(async (step) => {
        const folder = scenario.prepare(place);
        const stopped = await stop(folder, step, (sleeper) => scenario.save(sleeper, folder));
        if (!stopped || !holdsLock(folder)) return stopped;
        const wasCommitted = String(await rowsOrRefusal(reader, folder)) === String(scenario.after);
        await driver.save(folder, 'overwrite', successorRows);
        const { reason } = await stopped.wake();
        expect(reason?.code, stopped.stoppedAt).toBe(wasCommitted ? undefined : 'LOCK_LOST');
        expect(await reader.read(folder), stopped.stoppedAt).toEqual(Object.values(successorRows).flat());
        expect(place.leftovers(folder), stopped.stoppedAt).toEqual([]);
        expect(place.names(folder), stopped.stoppedAt).toContain('_SUCCESS');
        return true;
      });
    },
  );

  test('a stopped append succeeds exactly if its rows are there, also if it wakes while its successor works', async () => {
    const attempt = async (step, successorStep) => {
      const folder = APPEND.prepare(place);
      const stopped = await stop(folder, step, (sleeper) => APPEND.save(sleeper, folder));
      if (!stopped || !holdsLock(folder)) return { stopped };
      const successor = await place.driver();
      const work = () => successor.save(folder, 'append', rowsOf('next', 1));
      const resume = await successor.haltAt((count) => count === successorStep, work);
      const { status } = await stopped.wake();
      expect((await resume?.())?.reason).toBeUndefined();
      const expected = [...(status === 'fulfilled' ? APPEND.after : APPEND.before), 'next 0'].sort();
      const where = `${stopped.stoppedAt}, woken at ${successor.steps.at(-1)}`;
      expect(await reader.read(folder), where).toEqual(expected);
      expect(place.leftovers(folder), where).toEqual([]);
      return { stopped, resume };
    };
    await forEachStep(async (step) => {
      let last = await attempt(step, 0);
      if (!IS_LONG_RUN) return last.stopped;
      await forEachStep(async (successorStep) => {
        last = await attempt(step, successorStep);
        return last.resume;
      });
      return last.stopped;
    });
  });

  test.each(scenarios)(
    'a reader that is paused at any step while a save in mode $mode commits gets one whole',
    async (scenario) => {
      const paths = IS_LONG_RUN ? ['', '/day=*', '/*/part-*'] : [''];
      for (const path of paths) {
        await forEachStep(async (step) => {
          const folder = scenario.prepare(place);
          const paused = await place.driver();
          const read = () => rowsOrRefusal(paused, folder + path);
          const resume = await paused.haltAt((count) => count === step, read, { countsReads: true });
          if (!resume) return false;
          await scenario.save(driver, folder);
          const { value, reason } = await resume();
          // A file that goes or changes after it was listed is an error.
          if (reason) expect(reason.message).toMatch(/ENOENT|was changed/);
          else expect([scenario.before, scenario.after], paused.steps.at(-1)).toContainEqual(value);
          return true;
        });
      }
    },
  );

  test('a partition, a glob and a file of a half-published folder are refused too', async () => {
    const folder = OVERWRITE.prepare(place);
    const saver = await place.driver();
    const isRemoval = (_, step) => /^(DeleteObjects|rename \S+part-00001)/.test(step);
    const resume = await saver.haltAt(isRemoval, () => OVERWRITE.save(saver, folder));
    for (const path of ['/day=a', '/day=a/part-00000', '/*/*', '/**', '*']) {
      expect(await rowsOrRefusal(reader, folder + path), path).toBe('unfinished');
    }
    const patientRead = driver.read(folder);
    await resume();
    expect(await patientRead).toEqual(OVERWRITE.after);
  });

  test('a driver that will not wait is told who holds the lock, also for a partition of a locked folder', async () => {
    const folder = OVERWRITE.prepare(place);
    const [holder, impatient] = [await place.driver(), await place.driver({ 'spark.files.lockWait': '0s' })];
    const atIntent = (_, step) => step.includes('intent-');
    const locked = new RegExp(`is locked by another driver \\(process ${process.pid} on`);
    const resumeOuter = await holder.haltAt(atIntent, () => OVERWRITE.save(holder, folder));
    await expect(impatient.save(folder, 'append', rowsOf('B', 1))).rejects.toThrow(locked);
    await expect(impatient.save(`${folder}/day=a`, 'append', { '': ['B'] })).rejects.toThrow(locked);
    await resumeOuter();
    const resumeInner = await holder.haltAt(atIntent, () => holder.save(`${folder}/day=a`, 'append', { '': ['in a'] }));
    await expect(OVERWRITE.save(impatient, folder)).rejects.toThrow(locked);
    await impatient.save(`${folder}/day=c`, 'append', { '': ['in c'] });
    await resumeInner();
    expect(await reader.read(folder)).toEqual(['in a', 'in c', ...OVERWRITE.after]);
  });
});

test('on S3, a removal that arrives after a takeover does not hit the file of the same number', async () => {
  const place = places.S3;
  const [sleeper, successor] = [await place.driver(), await place.driver()];
  const folder = OVERWRITE.prepare(place);
  const atRemoval = (_, step) => step.startsWith('DeleteObjects');
  const wake = await sleeper.haltAt(atRemoval, () => OVERWRITE.save(sleeper, folder));
  place.expireLocks(folder);
  await successor.save(folder, 'overwrite', rowsOf('next', 2));
  expect((await wake()).reason.code).toBe('LOCK_LOST');
  expect(await successor.read(folder)).toEqual(['next 0', 'next 1']);
  const renamed = expect.stringMatching(/^day=a\/part-00001-\w{12}$/);
  expect(place.names(folder)).toEqual(['_SUCCESS', 'day=a/part-00000', renamed]);
});
