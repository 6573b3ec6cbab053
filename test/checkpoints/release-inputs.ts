import { cpSync, existsSync, mkdtempSync, readdirSync, renameSync, rmSync, utimesSync, chmodSync } from 'node:fs';
import { join } from 'node:path';

/** A fingerprint holds each input's path and time of change, so both must be what they were for the fixture. */
const FOLDER = '/tmp/brazier-release-inputs';
const CHANGED_AT = new Date('2020-01-01T00:00:00Z');

/** Puts the inputs of the fixture `every-operator` where the release read them, and returns that folder. */
export function placeReleaseInputs() {
  if (existsSync(join(FOLDER, 'lines.txt'))) return FOLDER;
  rmSync(FOLDER, { recursive: true, force: true });
  // The folder appears whole, as another checkout may be running this test too.
  const copy = mkdtempSync(`${FOLDER}-`);
  cpSync(join(import.meta.dirname, 'fixtures/every-operator/inputs'), copy, { recursive: true });
  for (const file of readdirSync(copy, { recursive: true })) utimesSync(join(copy, file), CHANGED_AT, CHANGED_AT);
  chmodSync(copy, 0o755);
  renameSync(copy, FOLDER);
  return FOLDER;
}
