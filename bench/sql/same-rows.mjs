// Compares the rows of two engines, which spell dates and numbers differently.
const NUMBER = /^-?(0|[1-9]\d*)(\.\d+)?(E[+-]?\d+)?$/;

function comparable(value) {
  if (typeof value === 'number' || (typeof value === 'string' && NUMBER.test(value))) return Number(value);
  return JSON.stringify(value).replace('T00:00:00.000Z', '');
}

/** Spark rounds an average of decimals to six places, and sums of doubles depend on their order. */
function isClose(a, b) {
  if (typeof a !== 'number' || typeof b !== 'number') return a === b;
  return a === b || Math.abs(a - b) <= 1e-6 + 1e-9 * Math.abs(a);
}

function compareRows(a, b) {
  const index = a.findIndex((value, column) => !isClose(value, b[column]));
  if (index < 0) return a.length - b.length;
  return String(a[index]) < String(b[index]) ? -1 : 1;
}

export function sameRows(expected, actual, { inAnyOrder }) {
  const [left, right] = [expected, actual].map((rows) => rows.map((row) => row.map(comparable)));
  const areEqual = (a, b) => a.length === b.length && a.every((row, index) => compareRows(row, b[index]) === 0);
  return areEqual(left, right) || (inAnyOrder && areEqual(left.toSorted(compareRows), right.toSorted(compareRows)));
}
