import { expect, test } from 'vitest';
import { cpuprofileOf } from '../../dist/runtime/driver/monitor/profiles/cpuprofile.js';
import { timeSpentIn } from '../../dist/runtime/driver/monitor/profiles/hot-functions.js';
import { CallTree, NO_CALLER } from '../../dist/runtime/shared/profiles/call-tree.js';

/** Makes a tree of stacks such as `user:a package:b`, each with one millisecond at its top. */
function treeOf(...stacks) {
  const calls = new CallTree();
  for (const stack of stacks) {
    const frames = stack.split(' ').map((frame) => frame.split(':'));
    let caller = NO_CALLER;
    for (const [index, [owner, name]] of frames.entries()) {
      const frame = { owner, name, file: name === 'loop' ? '' : `/${owner}.js`, line: 1 };
      caller = calls.add(caller, frame, index === frames.length - 1 ? 1000 : 0);
    }
  }
  return calls;
}

test.each([
  ['a package counts for its caller', ['brazier:loop user:a package:p node:n'], { a: 1 }],
  ['a helper counts for itself', ['user:a user:b', 'user:a user:b', 'user:a'], { b: 2, a: 1 }],
  ['recursion counts once', ['user:a user:a user:a'], { a: 1 }],
  [
    'the steps before an iterator count for themselves',
    ['user:a brazier:next', 'user:a brazier:loop user:b'],
    { b: 1 },
  ],
  ["a package's function that is given to an operator is listed", ['brazier:loop package:p package:q'], { p: 1 }],
  ["Brazier's own use of a package is not", ['brazier:parse package:p'], {}],
])('%s', (_name, stacks, times) => {
  const { functions, user, brazier } = timeSpentIn(treeOf(...stacks).nodes);
  expect(functions.map(({ name, ownTime }) => [name, ownTime])).toEqual(Object.entries(times));
  expect(user + brazier).toBe(stacks.length);
});

test('a tree stays small under endless new stacks, and keeps the time of each function', () => {
  const stackOf = (n) => [...n.toString(2)].map((bit) => `user:f${bit}`).join(' ');
  const merged = new CallTree();
  merged.merge(treeOf(...Array.from({ length: 10_000 }, (_, n) => stackOf(n))).nodes);
  expect(merged.nodes.length).toBeLessThan(2010);
  expect(timeSpentIn(merged.nodes).functions.map(({ ownTime }) => ownTime)).toEqual([5000, 5000]);
});

test('in a .cpuprofile, each call lasts until the next sample', () => {
  const { nodes, samples, timeDeltas, endTime } = cpuprofileOf(
    treeOf('user:a user:b', 'user:c', 'user:a user:b').nodes,
  );
  const nameOf = (id) => nodes.find((node) => node.id === id).callFrame.functionName;
  expect(nodes.map(({ children }) => children.map(nameOf))).toEqual([['a', 'c'], ['b'], [], []]);
  expect([samples.map(nameOf), timeDeltas, endTime]).toEqual([['b', 'c', 'c'], [0, 2000, 1000], 3000]);
});
