// Writes docs/settings.md from the definitions in runtime/shared/settings/.
import { readdirSync } from 'node:fs';
import { definitions } from '../dist/runtime/shared/settings/settings.js';
import { emit } from './generated.mjs';

const FOLDER = new URL('../dist/runtime/shared/settings/', import.meta.url);

const INTRODUCTION = `# Settings

<!-- Generated from runtime/shared/settings/ by \`npm run generate\`. -->

A setting keeps Spark's name where the idea is Spark's. An unknown name or a bad value is an error when the context is
created.

| Where | Example |
|---|---|
| The program, which outranks the others | \`SparkContext.create({ conf: { 'spark.executor.memory': '2g' } })\` |
| The command line | \`brazier run --conf spark.executor.memory=2g etl.ts\` |
| A manifest | \`sparkConf: { spark.speculation: "true" }\` |

The master is the exception: that of a pod or of \`--master\` outranks the program's, so that a program runs unchanged
anywhere.

Sizes are binary, as in \`512m\` or \`2g\`. A bare number is bytes, or mebibytes for \`spark.executor.memory\`.
Times need a unit, as in \`500ms\`, \`10s\` or \`2min\`.`;

/** Each module exports a group such as `sharedStoreSettings`, which is headed "Shared store". */
async function headingsBySetting() {
  const files = readdirSync(FOLDER).filter((name) => name.endsWith('.js'));
  const modules = await Promise.all(files.map((name) => import(new URL(name, FOLDER))));
  const groups = modules.flatMap(Object.entries).filter(([name]) => name.endsWith('Settings'));
  return new Map(groups.flatMap(([name, group]) => Object.keys(group).map((setting) => [setting, headingOf(name)])));
}

function headingOf(exportName) {
  const words = exportName.replace(/Settings$/, '').replace(/[A-Z]/g, (capital) => ` ${capital.toLowerCase()}`);
  return words[0].toUpperCase() + words.slice(1);
}

function row(name) {
  const { fallback, description } = definitions[name];
  const shownDefault = fallback === undefined || fallback === '' ? '' : `\`${fallback}\``;
  return `| \`${name}\` | ${shownDefault} | ${description.replaceAll('|', '\\|')} |`;
}

const headings = await headingsBySetting();
const names = Object.keys(definitions);
const sections = [...new Set(names.map((name) => headings.get(name)))].map((heading) => {
  const rows = names.filter((name) => headings.get(name) === heading).map(row);
  return [`## ${heading ?? 'Other'}\n`, '| Setting | Default | Meaning |', '|---|---|---|', ...rows].join('\n');
});
await emit('docs/settings.md', [INTRODUCTION, ...sections].join('\n\n'));
