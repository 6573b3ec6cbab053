// Each test has a server that behaves as some real S3 servers or buckets do.
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { contextForTest } from '../files/support.js';
import { folderOf } from '../support/command.js';
import { hasRightMd5, s3Error } from '../support/memory-s3.js';
import { bucket } from './drivers.js';
import { APPEND, OVERWRITE, SCENARIOS } from './scenarios.js';

let behave;
const place = bucket((request, answer) => behave(request, answer) ?? answer());

/** `behaviour` answers a request, or gives undefined to have it answered as usual. */
function driverOfServer(behaviour, conf = {}) {
  behave = behaviour;
  return place.driver(conf);
}

async function expectToSave(driver, scenario, folder = scenario.prepare(place)) {
  await scenario.save(driver, folder);
  expect(await driver.read(folder)).toEqual(scenario.after);
  expect(place.leftovers(folder)).toEqual([]);
}

test('a listing whose first page is empty and truncated does not make a folder look missing', async () => {
  const emptyPage = '<ListBucketResult><IsTruncated>true</IsTruncated><NextContinuationToken>!</NextContinuationToken>';
  const driver = await driverOfServer(({ operation, query }) => {
    if (operation === 'ListObjectsV2' && !query['continuation-token'])
      return { body: `${emptyPage}</ListBucketResult>` };
  });
  const folder = APPEND.prepare(place);
  await expect(SCENARIOS[0].save(driver, folder)).rejects.toThrow(/already exists/);
  expect(await driver.read(folder)).toEqual(APPEND.before);
  await expectToSave(driver, OVERWRITE, folder);
});

test('DeleteObjects has Content-MD5, and none of the newer checksums', async () => {
  const accepted = [];
  const driver = await driverOfServer((request) => {
    if (request.operation !== 'DeleteObjects') return undefined;
    const hasNewerChecksum = Object.keys(request.headers).some((name) => name.includes('checksum'));
    if (!hasRightMd5(request) || hasNewerChecksum) return s3Error(400, 'MissingContentMD5');
    accepted.push(request);
  });
  await expectToSave(driver, OVERWRITE);
  expect(accepted).toHaveLength(1);
});

test.each([
  ['DeleteObjects', ({ operation }) => operation === 'DeleteObjects'],
  ['If-None-Match', ({ headers }) => 'if-none-match' in headers],
  ['ListMultipartUploads', ({ operation }) => operation === 'ListMultipartUploads'],
])('a server that lacks %s takes saves', async (_, isLacking) => {
  const driver = await driverOfServer((request) => (isLacking(request) ? s3Error(501, 'NotImplemented') : undefined));
  await expectToSave(driver, OVERWRITE);
});

test('parts have one size, as Cloudflare R2 needs, and a checksum, as Object Lock needs', async () => {
  const partSizes = [];
  const { host } = await driverOfServer((request) => {
    const { operation, query } = request;
    if (['UploadPart', 'PutObject'].includes(operation) && !hasRightMd5(request)) {
      return s3Error(400, 'InvalidRequest', 'Content-MD5 is required for requests with Object Lock parameters');
    }
    if (operation !== 'CompleteMultipartUpload') return undefined;
    const sizes = place.s3.uploads.get(query.uploadId).parts.map(({ length }) => length);
    if (sizes.length > 1) partSizes.push(sizes);
    if (new Set(sizes.slice(0, -1)).size > 1 || sizes.at(-1) > sizes[0]) return s3Error(400, 'InvalidPart');
  });
  const sc = await contextForTest({ 'spark.s3.endpoint': host.application.settings['spark.s3.endpoint'] });
  const folder = place.fresh();
  const lines = sc.range(0, 6000, 1, 1).map((length) => 'x'.repeat(length));
  await lines.saveAsTextFile(folder);
  expect(partSizes).toEqual([[2 ** 23, 2 ** 23, (6000 * 6001) / 2 - 2 ** 24]]);
  const lengths = sc.textFile(folder).map((line) => line.length);
  expect(await lengths.collect()).toEqual(Array.from({ length: 6000 }, (_, length) => length));
});

test('a policy limited to team/* lets its user save to team, and read it', async () => {
  const driver = await driverOfServer(({ operation, key, query }) => {
    const isOutside = !(key || query.prefix || 'team/').startsWith('team/');
    // Without the right to list the whole bucket, a missing key is denied too.
    const isMissing = ['HeadObject', 'GetObject'].includes(operation) && !place.s3.objects.has(key);
    if (isOutside || (isMissing && !query.uploadId)) return s3Error(403, 'AccessDenied', 'Not within team/*.');
  });
  await expectToSave(driver, SCENARIOS[0], 's3://test/team');
  expect(await driver.read('s3://test/team/day=c')).toEqual(['new c0']);
  await expect(driver.read('s3://test/other')).rejects.toThrow(/AccessDenied \(HTTP 403\): Not within team\/\*\./);
});

test('an object that is listed but may not be read is denied, and not missing', async () => {
  place.put('s3://test/secret.txt', 'secret');
  const driver = await driverOfServer(({ key }) => (key === 'secret.txt' ? s3Error(403, 'AccessDenied') : undefined));
  await expect(driver.read('s3://test/secret.txt')).rejects.toThrow(/Access is denied/);
});

test("the profile's region counts, below the setting", async () => {
  const files = folderOf({ config: '[default]\nregion = us-west-1\n[profile shop]\nregion = eu-north-1\n' });
  const credentials = '[shop]\naws_access_key_id = test-key\naws_secret_access_key = test-secret\n';
  const env = {
    AWS_CONFIG_FILE: join(files, 'config'),
    AWS_SHARED_CREDENTIALS_FILE: join(folderOf({ credentials }), 'credentials'),
    AWS_PROFILE: 'shop',
    AWS_REGION: undefined,
    AWS_DEFAULT_REGION: undefined,
    AWS_ACCESS_KEY_ID: undefined,
    AWS_SECRET_ACCESS_KEY: undefined,
  };
  for (const [name, value] of Object.entries(env)) vi.stubEnv(name, value);
  onTestFinished(() => vi.unstubAllEnvs());
  const inNorth = ({ headers }) => {
    if (headers.authorization.includes('/eu-north-1/s3/')) return undefined;
    return s3Error(400, 'AuthorizationHeaderMalformed', "The region is wrong; expecting 'eu-north-1'");
  };
  const folder = APPEND.prepare(place);
  expect(await (await driverOfServer(inNorth)).read(folder)).toEqual(APPEND.before);
  const misled = await driverOfServer(inNorth, { 'spark.s3.region': 'us-east-2' });
  await expect(misled.read(folder)).rejects.toThrow(/HTTP 400.*expecting 'eu-north-1'/);
});

test("a refused commit has the server's own words, and leaves the earlier rows", async () => {
  const driver = await driverOfServer(({ operation, key }) => {
    const isRefused = operation === 'CompleteMultipartUpload' && key.includes('day=c');
    if (isRefused) return s3Error(403, 'QuotaExceeded', 'The bucket holds 5 of 5 GB.');
  });
  const folder = OVERWRITE.prepare(place);
  await expect(OVERWRITE.save(driver, folder)).rejects.toThrow(/QuotaExceeded.*The bucket holds 5 of 5 GB/);
  expect(await driver.read(folder)).toEqual(OVERWRITE.before);
  expect(place.leftovers(folder)).toEqual([]);
});

test('a save succeeds although the first answer to each of its changes is lost', async () => {
  const losesAnswer = ({ operation, headers }, answer) => {
    const isFirstTry = headers['amz-sdk-request'].startsWith('attempt=1');
    if (!isFirstTry || !/^(Put|Complete)/.test(operation)) return undefined;
    answer();
    return s3Error(500, 'InternalError');
  };
  await expectToSave(await driverOfServer(losesAnswer, { 'spark.s3.maxAttempts': 2 }), APPEND);
});

test("a save aborts what a killed save of the first release has left, but not another tool's uploads", async () => {
  const driver = await driverOfServer(() => undefined);
  const folder = APPEND.prepare(place);
  const foreign = 'day=a/part-00000-5f1c7a52-9c1e-4b8e-a0d3-1f2e3d4c5b6a-c000.snappy.parquet';
  for (const name of ['day=a/part-00001-0123456789ab.json', foreign]) {
    place.s3.CreateMultipartUpload({ key: `${folder.slice('s3://test/'.length)}/${name}`, headers: {} });
  }
  await APPEND.save(driver, folder);
  expect(place.leftovers(folder)).toEqual([`${foreign}/ (an upload)`]);
});
