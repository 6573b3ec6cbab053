// A driver is killed before each step of its save, and of a recovery.
import { dirname } from 'node:path';
import { describe, expect, test } from 'vitest';
import { bucket, disk, rowsOrRefusal } from './drivers.js';
import { APPEND, forEachStep, IS_LONG_RUN, nthStep, SCENARIOS } from './scenarios.js';

const places = { disk: disk(), S3: bucket() };

describe.each(Object.keys(places))('on %s', async (name) => {
  const place = places[name];
  const [driver, reader] = [await place.driver(), await place.driver({ 'spark.files.lockTimeout': '1ms' })];

  /** Gives the step that was not taken, or undefined if the work ended before it. */
  async function kill(folder, isChosen, work) {
    const victim = await place.driver();
    if (!(await victim.haltAt(isChosen, work))) return undefined;
    place.markKilled(folder);
    return victim.steps.at(-1);
  }

  test.each(SCENARIOS)('after a kill in mode $mode, a rerun gives each row once', async (scenario) => {
    const seen = new Set();
    const steps = await forEachStep(async (step) => {
      const folder = scenario.prepare(place);
      const killedAt = await kill(folder, nthStep(step), (victim) => scenario.save(victim, folder));
      if (!killedAt) return false;
      const rows = await rowsOrRefusal(reader, folder);
      expect([scenario.before, scenario.after, 'unfinished'], killedAt).toContainEqual(rows);
      const isCommitted = String(rows) === String(scenario.after);
      seen.add(isCommitted ? 'committed' : String(rows));
      if (isCommitted) await driver.recover(folder);
      else await scenario.save(driver, folder);
      expect(await reader.read(folder), killedAt).toEqual(scenario.after);
      expect(place.leftovers(folder), killedAt).toEqual([]);
      expect(place.names(folder), killedAt).toContain('_SUCCESS');
      return true;
    });
    expect(steps).toBeGreaterThan(4);
    expect([...seen]).toEqual(expect.arrayContaining(['unfinished', 'committed']));
  });

  const quickScenarios = name === 'disk' ? [APPEND] : [];
  const scenarios = IS_LONG_RUN ? SCENARIOS : quickScenarios;

  test.each(scenarios)('with a commitId in mode $mode, any rerun is safe', async (scenario) => {
    await forEachStep(async (step) => {
      const folder = scenario.prepare(place);
      const killedAt = await kill(folder, nthStep(step), (victim) => scenario.save(victim, folder, { commitId: 7 }));
      await scenario.save(driver, folder, { commitId: 7 });
      expect(await reader.read(folder), killedAt).toEqual(scenario.after);
      expect(place.leftovers(folder), killedAt).toEqual([]);
      return killedAt;
    });
  });

  test.each(IS_LONG_RUN ? SCENARIOS : [])('a recovery in mode $mode can be killed too', async (scenario) => {
    const isFinished = scenario.mode.startsWith('overwrite');
    const recoverAfterKills = async (saveStep, recoveryStep) => {
      const folder = scenario.prepare(place);
      const killedAt = await kill(folder, nthStep(saveStep), (victim) => scenario.save(victim, folder));
      if (!killedAt || place.names(folder).length === 0) return { killedAt };
      const hasIntent = place.names(folder).some((file) => /^_brazier\/intent-\d+$/.test(file));
      const isCommitted = String(await rowsOrRefusal(reader, folder)) === String(scenario.after);
      const expected = isCommitted || (hasIntent && isFinished) ? scenario.after : scenario.before;
      const isChosen = (count) => hasIntent && count === recoveryStep;
      const recoveryKilledAt = await kill(folder, isChosen, (victim) => victim.recover(folder));
      const where = `${killedAt}, then ${recoveryKilledAt}`;
      // Between the two last removals of a recovery, a new folder is there and empty.
      if (place.names(folder).length === 0) return { killedAt };
      expect([expected, scenario.before, 'unfinished'], where).toContainEqual(await rowsOrRefusal(reader, folder));
      await driver.recover(folder);
      expect(await rowsOrRefusal(reader, folder), where).toEqual(expected);
      expect(place.leftovers(folder), where).toEqual([]);
      expect(place.names(folder).includes('_SUCCESS'), where).toBe(expected !== 'missing');
      return { killedAt, recoveryKilledAt };
    };
    await forEachStep(async (saveStep) => {
      let last;
      await forEachStep(async (recoveryStep) => {
        last = await recoverAfterKills(saveStep, recoveryStep);
        return last.recoveryKilledAt;
      });
      return last.killedAt;
    });
  });
});

describe("on a disk, a rerun in mode 'error' works after a kill at any step", () => {
  const place = places.disk;
  const scenario = SCENARIOS.find(({ mode }) => mode === 'error');

  async function recoverKilledSave(driver, folder) {
    const saver = await place.driver();
    await saver.haltAt(
      (_, step) => /^rename.*_SUCCESS$/.test(step),
      () => scenario.save(saver, folder),
    );
    place.markKilled(folder);
    return () => driver.recover(folder);
  }

  function failToSave(driver, folder) {
    const run = () => Promise.reject(new Error('The job has failed.'));
    return () =>
      scenario.save(driver, folder, { run }).catch((error) => expect(error.message).toBe('The job has failed.'));
  }

  test.each([
    ['of a recovery', recoverKilledSave],
    ['of a save that fails', failToSave],
  ])('%s', async (_name, prepare) => {
    let emptyFolders = 0;
    await forEachStep(async (step) => {
      const [folder, victim] = [place.fresh(), await place.driver()];
      const work = await prepare(victim, folder);
      const wasKilled = await victim.haltAt((count) => count === step, work);
      const killedAt = victim.steps.at(-1);
      place.markKilled(folder);
      if (place.names(dirname(folder)).includes('out') && place.names(folder).length === 0) emptyFolders++;
      const driver = await place.driver();
      await scenario.save(driver, folder);
      expect(await driver.read(folder), killedAt).toEqual(scenario.after);
      expect(place.leftovers(folder), killedAt).toEqual([]);
      expect(
        place.names(dirname(folder)).filter((name) => !name.includes('/')),
        killedAt,
      ).toEqual(['out']);
      return wasKilled;
    });
    expect(emptyFolders).toBeGreaterThan(0);
  });
});

describe('on a disk that is full from any step on', () => {
  const place = places.disk;

  test.each(SCENARIOS)('a save in mode $mode says so, and a rerun with space gives each row once', async (scenario) => {
    const driver = await place.driver();
    const failures = await forEachStep(async (step) => {
      const folder = scenario.prepare(place);
      const saver = await place.driver();
      let allocations = 0;
      saver.beforeChange = (change) => {
        if (!/^(writeFile|mkdir)/.test(change)) return;
        allocations++;
        if (allocations >= step) throw Object.assign(new Error('no space left on device'), { code: 'ENOSPC' });
      };
      const [{ reason }] = await Promise.allSettled([scenario.save(saver, folder)]);
      if (!reason) return false;
      expect(reason.message).toContain(`The disk is full: there is no space left to save to ${folder}`);
      await scenario.save(driver, folder);
      expect(await driver.read(folder)).toEqual(scenario.after);
      expect(place.leftovers(folder)).toEqual([]);
      return true;
    });
    expect(failures).toBeGreaterThan(5);
  });
});

describe('when the uploads of a killed save have expired', async () => {
  const place = places.S3;
  const [driver, reader] = [await place.driver(), await place.driver({ 'spark.files.lockTimeout': '1ms' })];
  const [oldRows, newRows] = [{ '': ['old 0', 'old 1'] }, { '': ['new 0', 'new 1'] }];

  async function killAndExpire(folder, isChosen, work) {
    const victim = await place.driver();
    expect(await victim.haltAt(isChosen, work)).toBeDefined();
    place.markKilled(folder);
    place.s3.uploads.clear();
  }

  const atPublishOf = (nth) => {
    let publishes = 0;
    return (_, step) => {
      if (/^Complete.*part-/.test(step)) publishes++;
      return publishes === nth;
    };
  };

  test('an overwrite that has replaced no file is taken back', async () => {
    const folder = place.fresh();
    await driver.save(folder, 'error', oldRows);
    await killAndExpire(folder, atPublishOf(1), (victim) => victim.save(folder, 'overwrite', newRows));
    expect(await driver.recover(folder)).toMatchObject([{ outcome: 'takenBack' }]);
    expect(await reader.read(folder)).toEqual(['old 0', 'old 1']);
  });

  test('overwritePartitions keeps the earlier rows', async () => {
    const scenario = SCENARIOS.at(-1);
    const folder = scenario.prepare(place);
    await killAndExpire(folder, atPublishOf(2), (victim) => scenario.save(victim, folder));
    await driver.recover(folder);
    expect(await reader.read(folder)).toEqual(scenario.before);
  });

  test('an overwrite that has replaced a file stays unfinished until another redoes it, however often', async () => {
    const folder = place.fresh();
    await driver.save(folder, 'error', oldRows);
    const overwrite = (saver) => saver.save(folder, 'overwrite', newRows, { commitId: 'daily' });
    await killAndExpire(folder, atPublishOf(2), overwrite);
    await expect(driver.recover(folder)).rejects.toThrow(/unfinished.*expired.*'overwrite'/);
    await expect(driver.save(folder, 'append', newRows)).rejects.toThrow(/unfinished.*expired/);
    await killAndExpire(folder, atPublishOf(1), overwrite);
    expect(await rowsOrRefusal(reader, folder)).toBe('unfinished');
    await overwrite(driver);
    expect(await reader.read(folder)).toEqual(['new 0', 'new 1']);
    expect(place.leftovers(folder)).toEqual([]);
  });
});
