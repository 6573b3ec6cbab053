// A key's class counts by its name. These are the cases where two classes share one.
import { afterAll, beforeAll, expect, test } from 'vitest';
import { brazierRun, node, projectOf } from '../closures/support.js';
import { startContext, watchLog } from '../files/support.js';
import { BRAZIER } from '../support/command.js';

let sc;
beforeAll(async () => {
  sc = await startContext();
});
afterAll(() => sc.stop());

function declareUserId() {
  return class Id {
    constructor(n) {
      this.n = n;
    }
  };
}

function declareCopyOfUserId() {
  return class Id {
    constructor(n) {
      this.n = n;
    }
  };
}

function declareOrderId() {
  return class Id {
    constructor(n) {
      this.n = n;
    }

    isOrder() {}
  };
}

function declareIdOf(table) {
  return class Id {
    constructor(n) {
      this.n = n;
    }

    get table() {
      return table;
    }
  };
}

const keysOf = (Id, numbers = [1, 2]) => sc.parallelize(numbers, 2).map((n) => new Id(n));
const pairsOf = (Id) => keysOf(Id).keyBy((id) => id);
const REFUSAL = /two classes named 'Id', at .*same-named-classes\.test\.ts:\d+ and /;

test.each(
  Object.entries({
    join: (A, B) => pairsOf(A).join(pairsOf(B)).count(),
    distinct: (A, B) => keysOf(A).union(keysOf(B)).distinct().count(),
    'a part of a key': (A, B) =>
      keysOf(A)
        .union(keysOf(B))
        .groupBy((id) => ['eu', { id }])
        .count(),
    'parallelized keys': (A, B) =>
      sc
        .parallelize([new A(1), new B(1)], 1)
        .distinct()
        .count(),
    lookup: (A, B) => pairsOf(A).lookup(new B(1)),
    'collectAsMap, on the driver': (A, B) => pairsOf(A).union(pairsOf(B)).collectAsMap(),
  }),
)('equal keys of two classes are refused in %s', async (_name, run) => {
  await expect(run(declareUserId(), declareOrderId())).rejects.toThrow(REFUSAL);
});

test('two declarations with the same code give one kind of key, with a warning that names both', async () => {
  const logged = watchLog();
  expect(await pairsOf(declareUserId()).join(pairsOf(declareCopyOfUserId())).count()).toBe(2);
  expect(logged()).toMatch(/same-named-classes\.test\.ts:\d+ and .*They have the same code, and count as one key/);
});

const WARNING = /two classes named 'Id', whose code or captured values differ/;

test('a declaration that runs twice gives one kind of key, with a warning only if it captures other values', async () => {
  const logged = watchLog();
  expect(await pairsOf(declareUserId()).join(pairsOf(declareUserId())).count()).toBe(2);
  expect(logged()).not.toMatch(WARNING);
  expect(
    await pairsOf(declareIdOf('users'))
      .join(pairsOf(declareIdOf('orders')))
      .count(),
  ).toBe(2);
  expect(logged()).toMatch(WARNING);
});

test('different classes that tasks declare give a warning', async () => {
  const logged = watchLog();
  const users = sc.range(0, 2).map(
    (n) =>
      new (class Key {
        n = n;
      })(),
  );
  const orders = sc.range(0, 2).map(
    (n) =>
      new (class Key {
        n = n;
        isOrder() {}
      })(),
  );
  expect(await users.union(orders).distinct().count()).toBe(2);
  expect(logged()).toMatch(/two classes named 'Key', whose code/);
});

test('keys whose fields differ are simply different', async () => {
  const both = keysOf(declareUserId(), [1, 2]).union(keysOf(declareOrderId(), [3, 4]));
  expect(await both.distinct().count()).toBe(4);
});

test('a class that a task declares at each call gives one kind of key', async () => {
  const logged = watchLog();
  const keys = sc.range(0, 6, 1, 2).map((n) => {
    class Parity {
      parity = n % 2;
    }
    return new Parity();
  });
  expect(await keys.distinct().count()).toBe(2);
  expect(logged()).not.toContain('two classes');
});

test('a stored key equals a new one after its class was edited', async () => {
  const programWith = (methods, work) => `import { SparkContext } from 'brazier';
    await using sc = await SparkContext.create({ master: 'local[1]', conf: { 'spark.ui.enabled': false } });
    class Id { constructor(readonly n: number) {} ${methods} }
    const keys = sc.range(0, 3).map((n) => new Id(n));
    ${work}`;
  const folder = projectOf({
    'package.json': '{ "type": "module" }',
    'save.ts': programWith('', `await keys.saveAsObjectFile('keys');`),
    'read.ts': programWith(
      'twice() { return 2 * this.n; }',
      `console.log((await sc.objectFile('keys').intersection(keys).collect()).length);
       console.log(await sc.objectFile('keys').union(keys).distinct().count());`,
    ),
  });
  await brazierRun(folder, 'save.ts');
  const { stdout, stderr } = await brazierRun(folder, 'read.ts');
  expect(stdout).toBe('3\n3\n');
  expect(stderr).toMatch(WARNING);
});

test('in the shell, declaring a class again edits it', async () => {
  const input = `class Id { constructor(n) { this.n = n; } }
    const before = sc.range(0, 3).map((n) => new Id(n));
    class Id { constructor(n) { this.n = n; } twice() { return 2 * this.n; } }
    console.log('count', await before.union(sc.range(0, 3).map((n) => new Id(n))).distinct().count());`;
  const { stdout } = await node([BRAZIER, 'shell', '--conf', 'spark.ui.enabled=false'], { input });
  expect(stdout).toContain('count 3');
});
