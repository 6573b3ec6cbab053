import type { Readable } from 'node:stream';
import type { S3 } from '@aws-sdk/client-s3';
import type { Settings } from '../settings/settings.js';
import type { FileInfo } from './file-system.js';
import { locate } from './s3-client.js';
import { explain } from './s3-errors.js';

/** Reads a range of one version of an object. When the connection breaks, it asks for the rest. */
export async function* download(
  s3: S3,
  { path, version }: FileInfo,
  start: number,
  end: number,
  settings: Settings,
): AsyncGenerator<Uint8Array> {
  let position = start;
  let failures = 0;
  while (position < end) {
    const request = { ...locate(path), Range: `bytes=${position}-${end - 1}`, IfMatch: version };
    // The SDK retries the request, but not the reading of its body.
    const { Body } = await s3.getObject(request).catch((error: unknown) => {
      throw explain(error, 'read', path);
    });
    try {
      for await (const chunk of unlessStalled(Body as Readable, settings['spark.s3.timeout'])) {
        position += chunk.length;
        failures = 0;
        yield chunk;
      }
      if (position < end) throw new Error('the response ended early');
    } catch (error) {
      failures++;
      if (failures >= settings['spark.s3.maxAttempts']) throw explain(error, 'read', path);
    }
  }
}

/** Only the time spent waiting for the server counts, not that which the reader takes. */
async function* unlessStalled(body: Readable, timeout: number): AsyncGenerator<Uint8Array> {
  const watch = () => setTimeout(() => body.destroy(new Error('the server stopped sending')), timeout);
  let timer = watch();
  try {
    for await (const chunk of body) {
      clearTimeout(timer);
      yield chunk;
      timer = watch();
    }
  } finally {
    clearTimeout(timer);
  }
}
