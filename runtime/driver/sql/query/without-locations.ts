/**
 * This is a reviver for the JSON of DuckDB's syntax trees. Places in the text would make equal expressions differ, and
 * some are too large for a JavaScript number.
 */
export function withoutLocations(key: string, value: unknown): unknown {
  return key.startsWith('query_location') ? undefined : value;
}
