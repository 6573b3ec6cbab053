import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { expect, onTestFinished, test } from 'vitest';
import { parse } from 'yaml';
import { brazier, folderOf, linesOf, ROOT } from '../support/command.js';

const example = (...args) =>
  linesOf(brazier(['run', '--master', 'local[2]', ...args], { cwd: join(ROOT, 'examples') }));

test('word count takes any alphabet, and breaks ties alphabetically', async () => {
  const folder = folderOf({ 'text.txt': "\ufeffÉté, e\u0301té; l'été 42\r\nЗима b_a зима" });
  expect(await example('word-count.ts', join(folder, 'text.txt'))).toEqual(['été 3', 'зима 2', 'a 1', 'b 1', 'l 1']);
});

test("the manifest's word count runs unchanged on a laptop", async () => {
  const { source } = parse(readFileSync(join(ROOT, 'examples/word-count.yaml'), 'utf8')).spec;
  const lines = await example(join(folderOf({ 'main.ts': source }), 'main.ts'));
  expect(lines.slice(0, 5)).toEqual(['was 10', 'the 10', 'of 10', 'it 10', 'times 2']);
});

test('pi is estimated to one decimal place', async () => {
  const [line] = await example('pi.ts');
  // The margin of 0.05 is thirty standard deviations.
  expect(Number(line.replace('Pi is roughly ', ''))).toBeCloseTo(Math.PI, 1);
});

test('log analysis counts requests, bad lines and server errors', async () => {
  expect(await example('log-analysis.ts', 'data/access.log')).toEqual([
    'Requests: 7',
    'Malformed lines: 1',
    'Clients: 3',
    'Bytes sent: 8000',
    'Server errors at /search: 2',
    'Server errors at /checkout: 1',
  ]);
});

test('the join keeps the order of an unknown customer', async () => {
  expect(await example('join.ts')).toEqual(['France 25.49', 'Japan 40.00', 'unknown 0.75']);
});

test('PageRank agrees with a plain loop', async () => {
  const links = {
    home: ['about', 'shop'],
    about: ['home'],
    shop: ['home', 'cart'],
    cart: ['shop', 'home'],
    blog: ['home'],
  };
  const pages = Object.keys(links);
  let ranks = Object.fromEntries(pages.map((page) => [page, 1]));
  for (let round = 0; round < 10; round++) {
    const next = Object.fromEntries(pages.map((page) => [page, 0.15]));
    for (const from of pages) for (const to of links[from]) next[to] += (0.85 * ranks[from]) / links[from].length;
    ranks = next;
  }
  const expected = pages.sort((a, b) => ranks[b] - ranks[a]).map((page) => `${page} ${ranks[page].toFixed(4)}`);
  expect(await example('pagerank.ts', 'data/links.txt')).toEqual(expected);
});

test('k-means finds the three groups', async () => {
  const centres = await example('k-means.ts', 'data/points.txt', '3');
  expect(centres.sort()).toEqual(['-21.00 6.00', '0.50 0.50', '11.00 11.00']);
});

test('an HTTP service is called in batches, and again when it is busy', async () => {
  const answered = [];
  let refusals = 2;
  const server = createServer(async (request, response) => {
    const ids = await json(request);
    if (refusals > 0) {
      refusals--;
      return response.writeHead(503).end('busy');
    }
    answered.push(ids);
    response.end(JSON.stringify(ids.map((id) => 3 * id)));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  const lines = await example('http-service.ts', `http://127.0.0.1:${server.address().port}/prices`, '1000');
  expect(lines).toEqual([`Total: ${(3 * 999 * 1000) / 2} cents`]);
  expect(answered.map((ids) => ids.length)).toEqual(Array(20).fill(50));
});
