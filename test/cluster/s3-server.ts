// Usage: HOST FOLDER. Serves the folder's files from S3, and on SIGTERM copies the bucket back into the folder.
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { startS3 } from '../support/s3.js';

const [host, folder] = process.argv.slice(2);
const { client, bucket: Bucket, conf, env, stop } = await startS3({ host });
for (const Key of readdirSync(folder)) await client.putObject({ Bucket, Key, Body: readFileSync(join(folder, Key)) });

process.once('SIGTERM', async () => {
  try {
    for (const { Key } of (await client.listObjectsV2({ Bucket })).Contents) {
      mkdirSync(dirname(join(folder, Key)), { recursive: true });
      writeFileSync(join(folder, Key), await (await client.getObject({ Bucket, Key })).Body.transformToByteArray());
    }
  } finally {
    await stop();
  }
});
console.log(JSON.stringify({ conf, env }));
