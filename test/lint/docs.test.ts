// These tests keep the hand-written docs in step with the source.
import { existsSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { globSync } from 'tinyglobby';
import { expect, test } from 'vitest';
import { ROOT } from '../support/command.js';

const read = (path) => readFileSync(join(ROOT, path), 'utf8');
const filesMatching = (...patterns) => globSync(patterns, { cwd: ROOT });
const capturesOf = (pattern, text) => [...text.matchAll(pattern)].map(([, capture]) => capture);
const sortedSet = (items) => [...new Set(items)].sort();

const sourceFiles = filesMatching('{runtime,operator,cli}/**');

function foldersAbove(path) {
  const parent = dirname(path);
  return parent === '.' ? [] : [`${parent}/`, ...foldersAbove(parent)];
}

test('the architecture has one line for each folder', () => {
  const sections = /^## Folders$(.*?)^## /ms.exec(read('docs/architecture.md'))[1].split(/^### /m);
  const listed = sections.flatMap((section) => {
    const [parent = ''] = capturesOf(/^These are under `(.+?)`/gm, section);
    return capturesOf(/^\| `(.+?)`/gm, section).map((folder) => parent + folder);
  });
  const topLevel = globSync(['*', '!dist', '!node_modules'], {
    cwd: ROOT,
    onlyDirectories: true,
    expandDirectories: false,
  });
  expect(listed.sort()).toEqual(sortedSet([...topLevel, ...sourceFiles.flatMap(foldersAbove)]));
});

test('the page of error codes lists exactly those of the source', () => {
  const sources = sourceFiles.map(read).filter((text) => text.includes('BrazierError'));
  // A code is a literal in the constructor's first argument, or in the value given to something named `code`.
  const places = sources.flatMap((text) => capturesOf(/(?:new BrazierError\(\s*|\bcode(?::| =) )([^,;]*)/g, text));
  const inSource = places.flatMap((place) => capturesOf(/'([A-Z][A-Z\d_]+)'/g, place));
  const listed = capturesOf(/^\| `([A-Z\d_]+)`/gm, read('docs/errors.md'));
  expect(listed.sort()).toEqual(sortedSet(inSource));
});

const proseOf = (page) => read(page).replace(/^```.*?^```/gms, '');

function anchorsOf(page) {
  const headings = capturesOf(/^#+ (.*)/gm, proseOf(page));
  return headings.map((heading) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  );
}

test('every link within the docs leads to a file, and to a heading in it', () => {
  const broken = [];
  for (const page of filesMatching('*.md', 'docs/**/*.md')) {
    for (const link of capturesOf(/\]\((?!https?:)([\w./#-]+)\)/g, proseOf(page).replace(/`[^`\n]*`/g, ''))) {
      const [file, anchor] = link.split('#');
      const target = file === '' ? page : join(dirname(page), file);
      const exists = existsSync(join(ROOT, target));

      if (!exists || (anchor && !anchorsOf(target).includes(anchor))) broken.push(`${page}: ${link}`);
    }
  }
  expect(broken).toEqual([]);
});
