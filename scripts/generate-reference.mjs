// Writes docs/reference/ from the doc comments of the public API, with one page for each module that users import.
import { basename } from 'node:path';
import { emit } from './generated.mjs';
import { pageOf } from './reference/markdown.mjs';
import { entryPoints, readPublicApi } from './reference/typedoc.mjs';

const project = await readPublicApi();
for (const { name, source } of entryPoints()) {
  const module = project.getChildByName(basename(source, '.ts'));
  await emit(`docs/reference/${name.replace('/', '-')}.md`, pageOf(name, module));
}
