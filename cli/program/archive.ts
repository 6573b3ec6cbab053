// Packs a program as one gzipped tar file, which holds its modules, its packages, and an index that names the main module.
import { createHash } from 'node:crypto';
import { lstatSync, mkdirSync, mkdtempSync, readFileSync, realpathSync, renameSync } from 'node:fs';
import { rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, relative } from 'node:path';
import { fileURLToPath } from 'node:url';
import { create, extract } from 'tar';
import { BrazierError, hasCode, messageOf } from '../../runtime/shared/errors.js';
import { OWN_ROOT } from '../command/own-package.js';

const INDEX = 'brazier-program.json';
const FORMAT_VERSION = 1;

/** Paths are relative to the archive's root. */
interface Index {
  main: string;
  /** This holds the target of each symbolic link to a folder. */
  links: Record<string, string>;
}

/** The same program always gives the same bytes. */
export function archiveOf({ files, ...index }: Index & { files: Map<string, Uint8Array | string> }): Buffer {
  const folder = mkdtempSync(join(tmpdir(), 'brazier-pack-'));
  try {
    const all = new Map([...files, [INDEX, JSON.stringify({ version: FORMAT_VERSION, ...index })]]);
    for (const [path, content] of all) {
      mkdirSync(dirname(join(folder, path)), { recursive: true });
      writeFileSync(join(folder, path), content);
    }
    // To tar, a leading @ means the entries of another archive.
    const paths = [...all.keys()].sort().map((path) => `./${path}`);
    return create({ cwd: folder, sync: true, gzip: { level: 9 }, portable: true, noMtime: true }, paths).read()!;
  } finally {
    rmSync(folder, { recursive: true });
  }
}

/** Returns the main file. Its folder depends on the archive's content alone, so it is the same in every pod. */
export function unpackProgram(archive: string): string {
  const digest = createHash('sha256').update(readFileSync(archive)).digest('hex').slice(0, 12);
  const folder = join(realpathSync(tmpdir()), `brazier-program-${digest}`);
  if (!lstatSync(folder, { throwIfNoEntry: false })) extractTo(folder, archive);
  if (process.getuid && lstatSync(folder).uid !== process.getuid()) {
    throw new BrazierError('INVALID_PROGRAM', `${folder} is another user's. Set TMPDIR to a folder of your own.`);
  }
  return join(folder, indexOf(folder).main);
}

function extractTo(folder: string, archive: string): void {
  const partial = mkdtempSync(`${folder}-`);
  try {
    extract({ file: archive, cwd: partial, sync: true, strict: true, preserveOwner: false });
    for (const [link, target] of Object.entries(indexOf(partial).links)) {
      addLink(partial, link, relative(dirname(link), target));
    }
    // Slots load packages without the loader, and a package may import brazier.
    addLink(partial, 'node_modules/brazier', fileURLToPath(OWN_ROOT));
    renameSync(partial, folder);
  } catch (error) {
    const anotherProcessWasFirst = hasCode(error, 'ENOTEMPTY');
    if (anotherProcessWasFirst) return;
    throw new BrazierError('INVALID_PROGRAM', `${archive} cannot be unpacked as a program: ${messageOf(error)}`);
  } finally {
    rmSync(partial, { recursive: true, force: true });
  }
}

function addLink(folder: string, link: string, target: string): void {
  if (link.split('/').includes('..')) throw new Error(`its link ${link} lies outside it.`);
  mkdirSync(dirname(join(folder, link)), { recursive: true });
  symlinkSync(target, join(folder, link), 'dir');
}

function indexOf(folder: string): Index {
  if (!lstatSync(join(folder, INDEX), { throwIfNoEntry: false })) {
    throw new Error(`it has no ${INDEX}, so brazier submit did not make it.`);
  }
  const { version, ...index } = JSON.parse(readFileSync(join(folder, INDEX), 'utf8')) as Index & { version: number };
  if (version !== FORMAT_VERSION) throw new Error(`its format is version ${version}, which needs a newer Brazier.`);
  return index;
}
