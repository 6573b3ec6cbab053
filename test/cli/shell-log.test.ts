import { expect, test } from 'vitest';
import { withoutRedraws } from '../../cli/kubernetes/log-line.js';

test("a shell's log keeps what stayed on its terminal", () => {
  const bar = (id) => `Stage ${id} sum at entry-5:4 ██░░░░░░░░   200/1,000, 1 running`;
  const bars = `${bar(0)}\r\n${bar(1)}\r\n${bar(2)}`;
  const prompt = '\x1b[1G\x1b[0Jbrazier> ';
  const log = [
    `${prompt}a +${prompt}a + 1\r`,
    `\r\x1b[J${bar(0)}\r\x1b[J${bars}\r\x1b[2A\x1b[J${bars}\r\x1b[2A\x1b[J66\r`,
    '\r',
    'Stage 1 is running\r',
    `\r\x1b[J${bar(3)}`,
  ].join('\n');
  const kept = log.split('\n').flatMap((line) => withoutRedraws(line) ?? []);
  expect(kept).toEqual(['brazier> a + 1\r', '66\r', '\r', 'Stage 1 is running\r']);
});
