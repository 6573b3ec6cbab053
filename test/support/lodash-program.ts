import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { folderOf, ROOT } from './command.js';

export const LODASH_PROGRAM_PRINTS = ['hello-world!', 'foo-bar!'];

/** Makes a project of several files that calls lodash inside a task. The word `fail` throws at lib/slug.ts:5. */
export function lodashProgram() {
  const folder = folderOf({
    'package.json': '{ "type": "module" }',
    'unused.ts': 'export {};',
    'mark.txt': '!',
    'src/main.ts': `import { readFileSync } from 'node:fs';
      import { SparkContext } from 'brazier';
      import { slug } from '../lib/slug.js';
      await using sc = await SparkContext.create();
      const mark = readFileSync(new URL('../mark.txt', import.meta.url), 'utf8');
      const titles = ['Hello World', 'fooBar', ...process.argv.slice(2)];
      for (const line of await sc.parallelize(titles, 2).map((title) => slug(title) + mark).collect()) console.log(line);`,
    'lib/slug.ts': `import _ from 'lodash';
      type Title =
        string;
      export function slug(title: Title): string {
        if (title === 'fail') throw new Error('this title has no slug');
        return _.kebabCase(title);
      }`,
  });
  cpSync(join(ROOT, 'node_modules/lodash'), join(folder, 'node_modules/lodash'), { recursive: true });
  return folder;
}
