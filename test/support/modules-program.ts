import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { folderOf, ROOT } from './command.js';

/** The program of `modulesProgram` prints this object as JSON, after the word RESULT. */
export const MODULES_PROGRAM_RESULT = {
  exportedClient: ['a!', 'b!'],
  functionAroundPrivateClient: ['a?', 'b?'],
  madeAtFirstUse: ['a#', 'b#'],
  exportsShareTheirVariables: ['a?', 'b?'],
  throughBroadcast: ['a!', 'b!'],
  errorKeepsItsClass: [true, true],
  recordKeepsItsClass: [true, true],
  copyableFunctionSeesTheDriver: ['a changed', 'b changed'],
  arrowInMethod: [11, 21],
  arrowInField: [100, 200],
  fieldsFollowTsconfig: ['kept', 'kept'],
  setUpLibrary: ['2025-04-03', '2025-04-03'],
};

/** A project whose tasks use modules that cannot be copied, `this`, the options of tsconfig.json, and `sc.setup`. */
export function modulesProgram() {
  const folder = folderOf({
    'package.json': '{ "type": "module" }',
    'tsconfig.json': '{ /* A comment. */ "extends": "./config/base.json" }',
    'config/base.json': `{ "compilerOptions": { "useDefineForClassFields": false, "paths": { "@lib/*": ["../lib/*"] } } }`,
    'lib/client.ts': `export class Refusal extends Error {}
      export class Reply { constructor(readonly text: string) {} }
      export class Client {
        #mark: string;
        constructor(mark: string) { this.#mark = mark; }
        call(text: string) { return text + this.#mark; }
        reply(text: string) { return new Reply(text); }
        refuse() { throw new Refusal(); }
      }`,
    'lib/services.ts': `import { Client } from '@lib/client';
      import { Options } from '../src/main.js';
      export const client = new Client(await Promise.resolve('!'));
      const hidden = new Client('?');
      export const ask = (text: string, _options?: Options) => hidden.call(text);
      const answers = new Map<string, string>();
      export const prefetch = (text: string) => answers.set(text, hidden.call(text));
      export const answerTo = (text: string) => answers.get(text);
      let pool: Client | undefined;
      export const getPool = () => (pool ??= new Client('#'));
      export const settings = { suffix: 'unchanged' };
      export const describe = (text: string) => text + ' ' + settings.suffix;`,
    'src/job.ts': `import type { SparkContext } from 'brazier';
      export class Job {
        private offset = 1;
        private square = (n: number) => n * n * this.factor ** 2;
        constructor(private sc: SparkContext, private factor: number) {}
        private scale(n: number) { return n * this.factor; }
        inMethod() { return this.sc.parallelize([1, 2], 2).map((n) => this.scale(n) + this.offset).collect(); }
        inField() { return this.sc.parallelize([1, Math.SQRT2], 2).map(this.square).map(Math.round).collect(); }
      }
      class Base { label = 'kept'; }
      export class Derived extends Base { label!: string; }`,
    'src/main.ts': `import { SparkContext } from 'brazier';
      import dayjs from 'dayjs';
      import customParseFormat from 'dayjs/plugin/customParseFormat.js';
      import { Refusal, Reply } from '@lib/client';
      import { answerTo, ask, client, describe, getPool, prefetch, settings } from '@lib/services.js';
      import { Derived, Job } from './job.js';
      export interface Options {}

      await using sc = await SparkContext.create({ conf: { 'spark.log.level': 'info', 'spark.ui.enabled': false } });
      sc.setup(() => dayjs.extend(customParseFormat));
      const letters = sc.parallelize(['a', 'b'], 2);
      const job = new Job(sc, 10);
      const shared = sc.broadcast({ client });
      const isRefusal = () => { try { client.refuse(); } catch (error) { return error instanceof Refusal; } };
      Object.assign(settings, { suffix: 'changed' });
      const result = {
        throughBroadcast: await letters.map((text) => shared.value.client.call(text)).collect(),
        exportedClient: await letters.map((text) => client.call(text)).collect(),
        functionAroundPrivateClient: await letters.map(ask).collect(),
        exportsShareTheirVariables: await letters.map((text) => prefetch(text) && answerTo(text)).collect(),
        madeAtFirstUse: await letters.map((text) => getPool().call(text)).collect(),
        errorKeepsItsClass: await letters.map(isRefusal).collect(),
        recordKeepsItsClass: (await letters.map((text) => client.reply(text)).collect()).map((each) => each instanceof Reply),
        copyableFunctionSeesTheDriver: await letters.map(describe).collect(),
        arrowInMethod: await job.inMethod(),
        arrowInField: await job.inField(),
        fieldsFollowTsconfig: await letters.map(() => new Derived().label).collect(),
        setUpLibrary: await letters.map(() => dayjs('03/04/2025', 'DD/MM/YYYY').format('YYYY-MM-DD')).collect(),
      };
      console.log('RESULT', JSON.stringify(result));`,
  });
  for (const file of ['package.json', 'dayjs.min.js', 'plugin/customParseFormat.js']) {
    cpSync(join(ROOT, 'node_modules/dayjs', file), join(folder, 'node_modules/dayjs', file));
  }
  return folder;
}

export function resultIn(output) {
  const [, json] = /^RESULT (.*)$/m.exec(output) ?? [];
  if (!json) throw new Error(`The program printed no result:\n${output}`);
  return JSON.parse(json);
}
