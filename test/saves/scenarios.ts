// One save in each mode. An overwrite replaces one file in place, adds one, and removes two.
const OLD = { 'day=a/': ['old a0', 'old a1'], 'day=b/': ['old b0'] };
const NEW = { 'day=a/': ['new a0'], 'day=c/': ['new c0'] };
const oldRows = Object.values(OLD).flat();
const newRows = Object.values(NEW).flat();

export const SCENARIOS = [
  { mode: 'error', before: 'missing', after: newRows },
  { mode: 'append', before: oldRows, after: [...newRows, ...oldRows] },
  { mode: 'overwrite', before: oldRows, after: newRows },
  { mode: 'overwritePartitions', before: oldRows, after: [...newRows, 'old b0'] },
].map((scenario) => ({
  ...scenario,
  prepare(place) {
    const folder = place.fresh();
    if (scenario.mode === 'error') return folder;
    place.put(`${folder}/_SUCCESS`, '');
    for (const [partition, texts] of Object.entries(OLD)) {
      for (const [index, text] of texts.entries()) place.put(`${folder}/${partition}part-0000${index}`, text);
    }
    return folder;
  },
  save: (driver, folder, options = {}) => driver.save(folder, scenario.mode, NEW, options),
}));

/** Calls `check` with 1, 2 and so on, until it says that there was no such step. It gives the number of steps. */
export async function forEachStep(check) {
  let step = 1;
  while (await check(step)) step++;
  return step - 1;
}

/** `npm run test:saves` sets this, and tries every combination. */
export const IS_LONG_RUN = process.env.BRAZIER_LONG_TESTS !== undefined;

export const [APPEND, OVERWRITE] = ['append', 'overwrite'].map((name) => SCENARIOS.find(({ mode }) => mode === name));

/** Picks a driver's nth step. The quick run counts only the steps of the commit itself, from its intent on. */
export function nthStep(nth) {
  if (IS_LONG_RUN) return (count) => count === nth;
  const steps = [];
  return (_, step) => {
    const isBeforeIntent = steps.length === 0 && !/^(Complete|rename).*intent-/.test(step);
    if (isBeforeIntent || step.includes('lock-')) return false;
    steps.push(step);
    return steps.length === nth;
  };
}
