// Each rows.jsonl fixture holds 30,000 lines, from {"n":0} to {"n":99} and round again. The zstd and bzip2 files are two
// streams end to end, and the zip archive also has a folder and a hidden file as macOS adds.
import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { gzipSync } from 'node:zlib';
import { afterAll, describe, expect, test } from 'vitest';
import { gunzip } from '../../dist/runtime/shared/formats/compression/gzip.js';
import { startS3 } from '../support/s3.js';
import { scratch, startContext } from './support.js';

const s3 = await startS3();
const sc = await startContext({ ...s3.conf, 'spark.log.level': 'off' });
afterAll(async () => {
  await sc.stop();
  await s3.stop();
});
const { write } = scratch();

const fixture = (name) => `${import.meta.dirname}/fixtures/compressed/${name}`;
const ROWS = Array.from({ length: 30_000 }, (_, i) => ({ n: i % 100 }));
const LINES = ROWS.map((row) => JSON.stringify(row));

describe('a .gz file that is padded with zeros', () => {
  const [first, second] = [gzipSync('a\n'), gzipSync('b\n')];
  const read = (...parts) => sc.textFile(write('a.gz', Buffer.concat(parts))).collect();

  // The file is read in chunks of 256 KiB.
  test.each([1, 512, 256 * 1024 - first.length, 1_000_000])('gives the members after %i of them', async (count) => {
    expect(await read(first, Buffer.alloc(count), second, Buffer.alloc(count))).toEqual(['a', 'b']);
  });

  test.each([-1, 0, 1, 2, 3])('is whole for a slow reader if a chunk ends %i bytes after a member', async (offset) => {
    const text = 'a'.repeat(600_000);
    const member = gzipSync(text);
    const bytes = Buffer.concat([member, Buffer.alloc(2), second]);
    const cut = member.length + offset;
    const read = (_file, start) => [bytes.subarray(start, cut), bytes.subarray(Math.max(start, cut))];
    let content = '';
    for await (const chunk of gunzip({ read }, { size: bytes.length })) {
      content += chunk;
      await sleep(5);
    }
    expect(content).toBe(`${text}b\n`);
  });

  test('is refused if other data follows them', async () => {
    await expect(read(first, Buffer.alloc(8), Buffer.from('b\nc\n'))).rejects.toThrow(/damaged or not gzip/);
  });
});

describe.each(['zst', 'bz2', 'zip'])('a .%s file', (extension) => {
  const name = `rows.jsonl.${extension}`;
  const bytes = readFileSync(fixture(name));

  test('is read by every reader of text', async () => {
    expect(await sc.jsonFile(fixture(name), 4).collect()).toEqual(ROWS);
    expect(await sc.textFile(fixture(name), 4).collect()).toEqual(LINES);
    expect(await sc.csvFile(fixture(name), { header: false, quote: '' }).count()).toBe(30_000);
    expect(await sc.wholeTextFiles(fixture(name)).values().collect()).toEqual([`${LINES.join('\n')}\n`]);
  });

  test('is read from S3, by a glob under a folder with a comma and brackets', async () => {
    await s3.client.putObject({ Bucket: s3.bucket, Key: `a, [b]/${name}`, Body: bytes });
    expect(await sc.jsonFile(`${s3.url}/a, [b]/*.${extension}`).count()).toBe(30_000);
  });

  test('can be read in part, and twice at once', async () => {
    const lines = sc.textFile(fixture(name));
    expect(await lines.first()).toBe(LINES[0]);
    expect(
      await lines
        .zip(sc.textFile(fixture(name)))
        .filter(([a, b]) => a === b)
        .count(),
    ).toBe(30_000);
  });

  test('that is cut short or damaged is an error', async () => {
    const damaged = Buffer.from(bytes);
    damaged[120] ^= 4;
    for (const content of [bytes.subarray(0, -9), damaged, 'plain text']) {
      await expect(sc.textFile(write(name, content)).count()).rejects.toThrow(/is cut short, damaged or not/);
    }
  });

  test('that lacks its extension is refused, and an empty one has no records', async () => {
    await expect(sc.textFile(write('rows', bytes)).count()).rejects.toThrow(`.${extension}`);
    expect(await sc.textFile(write(name, '')).count()).toBe(0);
  });
});

test('a zip archive of several files is refused', async () => {
  await expect(sc.textFile(fixture('two-files.zip')).count()).rejects.toThrow(/several files, such as a.txt and b.txt/);
});
