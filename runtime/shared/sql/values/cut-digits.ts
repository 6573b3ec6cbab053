// A `Date` has no unit below the millisecond. Columns carry a mark when a timestamp in them lost digits to that, so
// that the task which takes them can warn. The mark survives a structured clone. This file loads no DuckDB.
type MarkedColumns = unknown[][] & { hasCutDigits?: boolean };

export const CUT_DIGITS_WARNING =
  "Timestamps are cut to milliseconds when they become Dates. To keep all their digits, cast the column to a 'string'.";

export function markCutDigits(columns: MarkedColumns): void {
  columns.hasCutDigits = true;
}

export function hasCutDigits(columns: MarkedColumns): boolean {
  return columns.hasCutDigits === true;
}
