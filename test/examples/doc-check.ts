// The modules that doc-comments.ts makes import this file, and call it for each result that their example states.
import assert from 'node:assert/strict';
import { inspect, isDeepStrictEqual } from 'node:util';

/** Counts the checks that have held, so that one in a branch that never runs is noticed. */
export const counts = { held: 0 };

export function equal(actual: unknown, expected: unknown): void {
  assert.deepEqual(actual, expected);
  counts.held++;
}

export function equalInAnyOrder(actual: Iterable<unknown>, expected: unknown[]): void {
  const items = [...actual];
  const occurrences = (list: unknown[], item: unknown) => list.filter((each) => isDeepStrictEqual(each, item)).length;
  const sameCounts = expected.every((item) => occurrences(items, item) === occurrences(expected, item));
  assert.ok(items.length === expected.length && sameCounts, `It gave ${inspect(items, { depth: 5 })}.`);
  counts.held++;
}

export async function throws(statement: () => Promise<unknown>, code: string): Promise<void> {
  await assert.rejects(statement, { code });
  counts.held++;
}

export async function prints(statement: () => Promise<unknown>, expected: string): Promise<void> {
  const streams = [process.stdout, process.stderr].map((stream) => ({ stream, write: stream.write }));
  let printed = '';
  for (const { stream } of streams) {
    stream.write = (text) => {
      printed += text;
      return true;
    };
  }
  try {
    await statement();
  } finally {
    for (const { stream, write } of streams) stream.write = write;
  }
  assert.ok(printed.includes(expected), `It printed:\n${printed}`);
  counts.held++;
}
