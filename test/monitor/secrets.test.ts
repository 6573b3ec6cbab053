import { expect, test } from 'vitest';
import { truncate } from '../../dist/runtime/driver/monitor/records/error-text.js';
import { hideArguments, hideSecrets } from '../../dist/runtime/shared/log/secrets.js';

test.each(['a/b', '/ab', '123/abc', '123/', 'a@b/c', 'a#b?c', 'a:b/c=', 'a//b'])(
  'the password %s is hidden',
  (password) => {
    for (const scheme of ['redis', 'http', 'https', 'wss']) {
      expect(hideSecrets(`at ${scheme}://u:${password}@host:6379/0 now`)).toBe(
        `at ${scheme}://u:********@host:6379/0 now`,
      );
    }
  },
);

test('JSON stays valid, and its other strings stay whole', () => {
  const value = { url: 'https://u:a"b\\c/d@host', other: 'redis://host:6379', mail: 'a@b', text: 'redis://h:1\nme@b' };
  expect(JSON.parse(hideSecrets(JSON.stringify(value)))).toEqual({ ...value, url: 'https://u:********@host' });
});

test.each([
  'https://host:8443/a/b?c=d',
  'https://host/@scope/name',
  'http://[::1]:80/a@b',
  'file:///app/node_modules/@scope/a.js:1:2',
])('%s has no password', (url) => expect(hideSecrets(url)).toBe(url));

test('a text that is cut within a password shows none of it', () => {
  expect(truncate('redis://u:hunter2@host', 14)).toBe('redis://u:****…');
});

test('secret arguments are hidden', () => {
  const words = ['in.csv', '--password', 'a', '--api-key=b', 'token=c', '--no-token', '--url', 'redis://u:d e@h'];
  expect(hideArguments(words).join(' ').replaceAll('********', '*')).toBe(
    'in.csv --password * --api-key=* token=* --no-token --url redis://u:*@h',
  );
});
