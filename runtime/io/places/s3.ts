import { paginateListObjectsV2, type ListMultipartUploadsCommandInput, type S3 } from '@aws-sdk/client-s3';
import type { Settings } from '../../settings/settings.js';
import { concurrently } from './concurrently.js';
import type { Entry, FileInfo, FileSystem, StagedFile, Staging } from './file-system.js';
import { byPath, nameOf } from './paths.js';
import { connectToS3, explain, locate, statusOf } from './s3-client.js';
import { download } from './s3-download.js';

const KEYS_PER_DELETE = 1000;
const fileSystems = new WeakMap<Settings, S3FileSystem>();

export function s3FileSystem(settings: Settings): S3FileSystem {
  if (!fileSystems.has(settings)) fileSystems.set(settings, new S3FileSystem(settings));
  return fileSystems.get(settings)!;
}

/** A folder is a prefix that some key has. A staged file is a multipart upload that is not completed. */
class S3FileSystem implements FileSystem {
  private readonly s3: S3;

  constructor(private readonly settings: Settings) {
    this.s3 = connectToS3(settings);
  }

  stat(path: string): Promise<Entry | undefined> {
    return attempt('look up', path, async () => {
      const object = locate(path);
      const head = object.Key && (await this.s3.headObject(object).catch(ignoreMissing));
      if (head && head.ContentLength) return { path, size: head.ContentLength, version: head.ETag!, isFolder: false };
      // Some servers answer for a folder as for an empty object.
      const below = await this.s3.listObjectsV2({ ...prefixOf(path), MaxKeys: 1 });
      if (below.Contents?.length) return folderAt(path);
      return head ? { path, size: 0, version: head.ETag ?? '', isFolder: false } : undefined;
    });
  }

  list(folder: string): Promise<Entry[]> {
    return this.entries(folder, '/');
  }

  listAll(folder: string): Promise<FileInfo[]> {
    return this.entries(folder);
  }

  read(file: FileInfo, start = 0, end = file.size): AsyncIterable<Uint8Array> {
    return download(this.s3, file, start, Math.min(end, file.size), this.settings['spark.s3.maxAttempts']);
  }

  async write(path: string, content: Uint8Array | string): Promise<void> {
    await attempt('write', path, () => this.s3.putObject({ ...locate(path), Body: Buffer.from(content) }));
  }

  async remove(paths: string[]): Promise<void> {
    for (let at = 0; at < paths.length; at += KEYS_PER_DELETE) {
      const Objects = paths.slice(at, at + KEYS_PER_DELETE).map((path) => ({ Key: locate(path).Key }));
      await attempt('remove', paths[at], async () => {
        const { Bucket } = locate(paths[at]);
        const { Errors: [refused] = [] } = await this.s3.deleteObjects({ Bucket, Delete: { Objects, Quiet: true } });
        if (refused) throw new Error(`${refused.Code} for ${refused.Key}`);
      });
    }
  }

  async removeFolder(folder: string): Promise<void> {
    await this.remove((await this.listAll(folder)).map(({ path }) => path));
  }

  async pruneFolders(): Promise<void> {}

  async canonical(path: string): Promise<string> {
    return path;
  }

  async openStaging(): Promise<void> {}

  async beginUpload(path: string): Promise<string> {
    const { UploadId } = await attempt('write', path, () => this.s3.createMultipartUpload(locate(path)));
    return UploadId!;
  }

  async uploadPart(path: string, UploadId: string, PartNumber: number, Body: Uint8Array): Promise<string> {
    const part = { ...locate(path), UploadId, PartNumber, Body };
    return (await attempt('write', path, () => this.s3.uploadPart(part))).ETag!;
  }

  async abortUpload(path: string, UploadId: string): Promise<void> {
    await attempt('abort an upload of', path, () =>
      this.s3.abortMultipartUpload({ ...locate(path), UploadId }).catch(ignoreMissing),
    );
  }

  async publish({ path, handle, parts }: StagedFile): Promise<void> {
    const Parts = parts!.map((ETag, index) => ({ ETag, PartNumber: index + 1 }));
    const upload = { ...locate(path), UploadId: handle, MultipartUpload: { Parts } };
    await attempt('publish', path, () => this.s3.completeMultipartUpload(upload));
  }

  async closeStaging({ folder, suffix }: Staging): Promise<void> {
    const { Bucket, Prefix } = prefixOf(folder);
    const left: { path: string; id: string }[] = [];
    let markers: { KeyMarker?: string; UploadIdMarker?: string } | undefined = {};
    while (markers) {
      const request: ListMultipartUploadsCommandInput = { Bucket, Prefix, ...markers };
      const page = await attempt('list the uploads of', folder, () => this.s3.listMultipartUploads(request));
      for (const { Key, UploadId } of page.Uploads ?? []) left.push({ path: `s3://${Bucket}/${Key}`, id: UploadId! });
      const { IsTruncated, NextKeyMarker, NextUploadIdMarker } = page;
      markers = IsTruncated ? { KeyMarker: NextKeyMarker, UploadIdMarker: NextUploadIdMarker } : undefined;
    }
    // Other jobs may be adding files, whose names end with their own ids.
    const own = left.filter(({ path }) => nameOf(path).replace(/^part-\d+(\.\d+)?/, '') === suffix);
    await concurrently(own, ({ path, id }) => this.abortUpload(path, id));
  }

  private entries(folder: string, Delimiter?: string): Promise<Entry[]> {
    return attempt('list', folder, async () => {
      const request = { ...prefixOf(folder), Delimiter };
      const bucket = `s3://${request.Bucket}`;
      const entries: Entry[] = [];
      for await (const { Contents = [], CommonPrefixes = [] } of paginateListObjectsV2({ client: this.s3 }, request)) {
        for (const { Prefix } of CommonPrefixes) entries.push(folderAt(`${bucket}/${Prefix!.slice(0, -1)}`));
        for (const { Key, Size, ETag } of Contents) {
          // Consoles mark a folder with an empty object.
          if (!Key!.endsWith('/'))
            entries.push({ path: `${bucket}/${Key}`, size: Size!, version: ETag!, isFolder: false });
        }
      }
      return entries.sort(byPath);
    });
  }
}

function prefixOf(folder: string): { Bucket: string; Prefix: string } {
  const { Bucket, Key } = locate(folder);
  return { Bucket, Prefix: Key && `${Key}/` };
}

function folderAt(path: string): Entry {
  return { path, size: 0, version: '', isFolder: true };
}

function ignoreMissing(error: unknown): undefined {
  if (statusOf(error) === 404) return undefined;
  throw error;
}

function attempt<T>(doing: string, path: string, request: () => Promise<T>): Promise<T> {
  return request().catch((error: unknown) => {
    throw explain(error, doing, path);
  });
}
