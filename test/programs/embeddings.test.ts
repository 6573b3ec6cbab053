import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { localFileSystem } from '../../dist/runtime/shared/file-systems/local.js';
import { readEntries } from '../../dist/runtime/shared/memo/entries.js';
import { rangeOfPartition } from '../../dist/runtime/shared/memo/hash-ranges.js';
import { readMemoPart } from '../../dist/runtime/shared/memo/reader.js';
import { contextForTest } from '../files/support.js';
import { range, startService } from '../services/support.js';
import { BRAZIER, folderOf, linesOf, ROOT, start } from '../support/command.js';

const TOO_LONG = 'A paragraph that the service refuses.';
/** The example has 2 calls of 16 paragraphs in flight, in each of 2 tasks. */
const MOST_IN_FLIGHT = 64;
const ANSWERS_PER_RUN = 6;

const paragraphsFrom = (first, count) => range(count).map((index) => `Paragraph ${first + index}.`);
const embeddingOf = (text) => [text.length, Number(/\d+/.exec(text))];

async function storedKeysIn(folder) {
  const part = {
    folder: join(folder, 'embeddings/_memo/embeddings/text-embedding-3-small'),
    range: rangeOfPartition(0, 1),
  };
  const keys = [];
  for await (const piece of readMemoPart(localFileSystem, part)) {
    for (const [key] of readEntries(piece, part.range)) keys.push(key);
  }
  return keys;
}

test('the embeddings example survives three SIGKILLs, and then sends only the new paragraphs of a new file', async () => {
  const paragraphs = paragraphsFrom(0, 600);
  const folder = folderOf({
    'input/a.txt': paragraphs.slice(0, 400).join('\n\n'),
    'input/b.txt': paragraphs.slice(300).join('\r\n\r\n'),
  });
  const [input, output, checkpoints] = ['input', 'output', 'checkpoints'].map((name) => join(folder, name));
  const answered = [];
  const unanswered = [];
  let answersLeft = 0;
  const service = await startService(({ input: texts }) => {
    if (texts.includes(TOO_LONG)) return { status: 400, body: 'too long' };
    if (answersLeft === 0) {
      unanswered.push(...texts);
      return new Promise(() => {});
    }
    answersLeft -= 1;
    answered.push(...texts);
    return { body: { data: texts.map((text) => ({ embedding: embeddingOf(text) })) } };
  });
  const options = ['--master', 'local[2]', '--conf', `spark.checkpoint.dir=${checkpoints}`];
  const run = () =>
    start(process.execPath, [
      BRAZIER,
      'run',
      ...options,
      join(ROOT, 'examples/embeddings.ts'),
      input,
      output,
      service.url,
    ]);

  for (const kill of [1, 2, 3]) {
    answersLeft = ANSWERS_PER_RUN;
    const unansweredBefore = unanswered.length;
    const { child, ended } = run();
    // The service now hangs, so the kill comes in the middle of the tasks. All that it has answered must be stored soon.
    await expect.poll(() => unanswered.length, { timeout: 60_000 }).toBeGreaterThan(unansweredBefore);
    await expect.poll(async () => (await storedKeysIn(checkpoints)).length).toBe(answered.length);
    child.kill('SIGKILL');
    await ended;
    expect(unanswered.length, `the keys in flight at ${kill} kills`).toBeLessThanOrEqual(kill * MOST_IN_FLIGHT);
  }
  answersLeft = Infinity;
  await linesOf(run().ended);
  expect(answered.toSorted(), 'each paragraph is answered once').toEqual(paragraphs.toSorted());

  const added = paragraphsFrom(600, 20);
  writeFileSync(join(input, 'c.txt'), [...paragraphs.slice(0, 50), ...added, TOO_LONG].join('\n\n'));
  service.requests.length = 0;
  await linesOf(run().ended);
  expect(new Set(service.requests.flatMap((request) => request.input))).toEqual(new Set([...added, TOO_LONG]));

  const sc = await contextForTest();
  const byText = (a, b) => a.text.localeCompare(b.text);
  const expected = [...paragraphs, ...added].map((text) => ({ text, embedding: embeddingOf(text), error: null }));
  expected.push({ text: TOO_LONG, embedding: null, error: '400: "too long"' });
  expect((await sc.parquetFile(output).collect()).sort(byText)).toEqual(expected.sort(byText));
}, 300_000);
