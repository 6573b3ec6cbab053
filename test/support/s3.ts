import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { S3 } from '@aws-sdk/client-s3';
import { waitFor } from '../../scripts/cluster/commands.mjs';
import { program } from '../../scripts/programs.mjs';
import { freePort } from './redis.js';

const credentials = { accessKeyId: 'test-key', secretAccessKey: 'test-secret' };
const LISTENERS = ['master', 'volume', 'filer', 's3'].flatMap((part) => [`${part}.port`, `${part}.port.grpc`]);

/**
 * A real S3 server (SeaweedFS) with one empty bucket. It puts its credentials into this process's environment, which
 * executor processes inherit. Give `conf` to a SparkContext; `url` is the bucket's.
 */
export async function startS3({ host = '127.0.0.1', bucket = 'test' } = {}) {
  const folder = mkdtempSync(join(tmpdir(), 'brazier-s3-'));
  const keys = [{ accessKey: credentials.accessKeyId, secretKey: credentials.secretAccessKey }];
  const identities = [{ name: 'test', credentials: keys, actions: ['Admin', 'Read', 'Write', 'List'] }];
  writeFileSync(join(folder, 's3.json'), JSON.stringify({ identities }));
  const ports = await Promise.all(LISTENERS.map(() => freePort()));
  const options = [
    ...['server', '-s3', `-dir=${folder}`, `-s3.config=${folder}/s3.json`],
    ...['-ip=127.0.0.1', '-ip.bind=127.0.0.1', `-s3.ip.bind=${host}`],
    ...['-master.volumeSizeLimitMB=256', '-volume.max=100', '-volume.minFreeSpace=0', '-master.telemetry=false'],
    ...['-s3.port.iceberg=0', `-filer.localSocket=${folder}/filer.sock`, `-s3.localSocket=${folder}/s3.sock`],
    ...LISTENERS.map((name, index) => `-${name}=${ports[index]}`),
  ];
  const server = spawn(program('weed'), options, { cwd: folder, stdio: 'ignore' });
  const exited = once(server, 'exit');
  const endpoint = `http://${host}:${ports[LISTENERS.indexOf('s3.port')]}`;
  const env = {
    AWS_ACCESS_KEY_ID: credentials.accessKeyId,
    AWS_SECRET_ACCESS_KEY: credentials.secretAccessKey,
    AWS_EC2_METADATA_DISABLED: 'true',
    AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED: 'true',
  };
  Object.assign(process.env, env);
  const client = new S3({ endpoint, credentials, region: 'us-east-1', forcePathStyle: true, maxAttempts: 1 });
  const stop = async () => {
    client.destroy();
    server.kill('SIGKILL');
    await exited;
    rmSync(folder, { recursive: true, force: true });
  };
  try {
    await waitFor('S3', () => client.createBucket({ Bucket: bucket }));
    await waitFor('S3', () => client.putObject({ Bucket: bucket, Key: 'ready', Body: 'ready' }));
    await client.deleteObject({ Bucket: bucket, Key: 'ready' });
  } catch (error) {
    await stop();
    throw error;
  }
  return { endpoint, bucket, url: `s3://${bucket}`, conf: { 'spark.s3.endpoint': endpoint }, env, client, stop };
}
