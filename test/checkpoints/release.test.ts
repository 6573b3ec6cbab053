import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { folderOf, linesOf, start } from '../support/command.js';
import { placeReleaseInputs } from './release-inputs.js';

const readJson = (...path) => JSON.parse(readFileSync(join(...path), 'utf8'));

/** A fixture holds a program, all that the first release stored for it (in base64), and the records that it printed. */
function restore(fixtureName) {
  const fixture = join(import.meta.dirname, 'fixtures', fixtureName);
  const { files, records } = readJson(fixture, 'stored.json');
  const folder = folderOf();
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), Buffer.from(content, 'base64'));
  }
  const manifests = () =>
    Object.keys(records).map((name) => [name, readJson(folder, 'release', name, 'manifest.json')]);
  const run = async (args = [], env = {}) => {
    const command = [join(fixture, 'program.mjs'), folder, placeReleaseInputs(), ...args];
    const [printed] = await linesOf(start(process.execPath, command, { env }).ended);
    return JSON.parse(printed);
  };
  return { fixture, records, manifests, run };
}

test("the first release's checkpoints without a version are reused, after every operator and reader", async () => {
  const { fixture, records, manifests, run } = restore('every-operator');
  // A checkpoint that is computed again gets a new id.
  const ids = () => Object.fromEntries(manifests().map(([name, { id }]) => [name, id]));
  const storedIds = ids();
  expect(await run()).toEqual(records);
  expect(ids()).toEqual(storedIds);
  // They are upgraded as they are reused. Users store these fingerprints too, so they must not change either.
  const fingerprints = Object.fromEntries(manifests().map(([name, { fingerprint }]) => [name, fingerprint]));
  expect(fingerprints).toEqual(readJson(fixture, 'fingerprints-2.json'));
});

test("the first release's checkpoints are computed again if they depend on what its fingerprint missed", async () => {
  const { run } = restore('missed');
  expect(await run(['new'], { MODEL: 'new', SERVICE_API_KEY: 'new' })).toEqual({
    variable: ['new'],
    secret: ['old'],
    argument: ['new'],
    columnOrder: ['price', '1.5', '2.5'],
    keyOrder: [3, 2, 1, 0],
    lookup: [3],
  });
});
