import { posix } from 'node:path';
import { paginateListObjectsV2, type ListObjectsV2CommandInput, type S3 } from '@aws-sdk/client-s3';
import type { Settings } from '../settings/settings.js';
import { concurrently } from './concurrently.js';
import type { Entry, FileInfo, FileSystem } from './file-system.js';
import { byPath, hasUnusualSegment, segmentsOf } from './paths.js';
import { connectToS3, locate, pathBelow, prefixOf, type Prefix } from './s3-client.js';
import { download } from './s3-download.js';
import { explained, ignoreNotFound, isDenied, statusOf } from './s3-errors.js';
import { S3Stager, SAVE_ID_METADATA } from './s3-stager.js';

const KEYS_PER_DELETE = 1000;
/** Servers give one of these statuses to a call or a header that they lack. */
const UNSUPPORTED = new Set<number | undefined>([400, 405, 501]);
const fileSystems = new WeakMap<Settings, S3FileSystem>();

export function s3FileSystem(settings: Settings): S3FileSystem {
  if (!fileSystems.has(settings)) fileSystems.set(settings, new S3FileSystem(settings));
  return fileSystems.get(settings)!;
}

/** A folder is a prefix that some key has. */
class S3FileSystem implements FileSystem {
  readonly stager: S3Stager;
  private readonly s3: S3;
  private hasDeleteObjects = true;
  private hasConditionalWrites = true;
  /** Some servers store `a//b` as `a/b`. Asked to list `a//`, they give nothing, or folders that do not exist. */
  private dropsUnusualSegments = false;

  constructor(private readonly settings: Settings) {
    this.s3 = connectToS3(settings);
    this.stager = new S3Stager(this.s3, this, (folder) => this.prefixOnServer(folder));
  }

  async stat(path: string): Promise<Entry | undefined> {
    const file = locate(path).Key === '' ? undefined : await this.statFileOutsidePolicy(path);
    // Some servers answer for a folder as for an empty object.
    const mayBeFolder = !file || file.size === 0;
    const firstKeyBelow = async () => this.firstKey(await this.prefixOnServer(path));
    if (mayBeFolder && (await explained('look up', path, firstKeyBelow))) return folderAt(path);
    return file && { path, size: file.size, version: file.version, isFolder: false };
  }

  statFile(path: string): ReturnType<FileSystem['statFile']> {
    return explained('look up', path, async () => {
      const head = await this.s3.headObject(locate(path)).catch((error: unknown) => this.ifAbsent(path, error));
      if (!head) return undefined;
      const { ContentLength = 0, ETag = '', Metadata } = head;
      return { path, size: ContentLength, version: ETag, saveId: Metadata?.[SAVE_ID_METADATA] };
    });
  }

  list(folder: string): Promise<Entry[]> {
    return this.entries(folder, '/');
  }

  listAll(folder: string): Promise<FileInfo[]> {
    return this.entries(folder);
  }

  read(file: FileInfo, start = 0, end = file.size): AsyncIterable<Uint8Array> {
    return download(this.s3, file, start, Math.min(end, file.size), this.settings);
  }

  readIfExists(path: string): Promise<Buffer | undefined> {
    return explained('read', path, async () => {
      const found = await this.s3.getObject(locate(path)).catch((error: unknown) => this.ifAbsent(path, error));
      return found && Buffer.from(await found.Body!.transformToByteArray());
    });
  }

  async write(path: string, content: Uint8Array | string): Promise<void> {
    await explained('write', path, () => this.s3.putObject({ ...locate(path), Body: Buffer.from(content) }));
  }

  async create(path: string, content: Uint8Array | string): Promise<boolean> {
    const isCreated = await this.putIfAbsent(path, content);
    // A save creates its lock first, so this is known before it lists the files that it replaces.
    if (isCreated && hasUnusualSegment(path) && !this.dropsUnusualSegments) {
      const isListed = await explained('look up', path, () => this.isListed(path));
      if (!isListed) this.dropsUnusualSegments = true;
    }
    return isCreated;
  }

  async remove(paths: string[]): Promise<void> {
    for (let at = 0; at < paths.length; at += KEYS_PER_DELETE) {
      const batch = paths.slice(at, at + KEYS_PER_DELETE);
      if (batch.length > 1 && (await this.removeInOneRequest(batch))) continue;
      await concurrently(batch, (path) =>
        explained('remove', path, () => this.s3.deleteObject(locate(path)).catch(ignoreNotFound)),
      );
    }
  }

  async removeFolder(folder: string): Promise<void> {
    await this.remove((await this.listAll(folder)).map(({ path }) => path));
  }

  async removeIfEmpty(): Promise<void> {}

  async pruneFolders(): Promise<void> {}

  async canonical(path: string): Promise<string> {
    return path;
  }

  /** A server that lacks `If-None-Match` replaces the object. */
  private async putIfAbsent(path: string, content: Uint8Array | string): Promise<boolean> {
    const object = { ...locate(path), Body: Buffer.from(content) };
    return explained('write', path, async () => {
      try {
        if (this.hasConditionalWrites) {
          await this.s3.putObject({ ...object, IfNoneMatch: '*' });
          return true;
        }
      } catch (error) {
        // AWS answers 409 while another conditional write to the key is under way.
        if (statusOf(error) === 412 || statusOf(error) === 409) return false;
        if (!UNSUPPORTED.has(statusOf(error))) throw error;
      }
      await this.s3.putObject(object);
      this.hasConditionalWrites = false;
      return true;
    });
  }

  private async prefixOnServer(folder: string): Promise<Prefix> {
    const given = prefixOf(folder);
    if (!hasUnusualSegment(folder)) return given;
    const { root, segments } = segmentsOf(folder);
    const plain = prefixOf(root + posix.resolve('/', ...segments));
    if (!this.dropsUnusualSegments && (await this.areOneFolder(given, plain))) this.dropsUnusualSegments = true;
    return this.dropsUnusualSegments ? plain : given;
  }

  /** They are one if a key of the plain prefix answers under the given one too, and yet is not listed there. */
  private async areOneFolder(given: Prefix, plain: Prefix): Promise<boolean> {
    const listed = await this.firstKey(given);
    if (listed !== undefined) return !listed.startsWith(given.Prefix);
    try {
      const key = await this.firstKey(plain);
      if (key === undefined) return false;
      const Key = given.Prefix + key.slice(plain.Prefix.length);
      await this.s3.headObject({ Bucket: given.Bucket, Key });
      // The key may have been written since the first listing.
      return (await this.firstKey({ ...given, Prefix: Key })) !== Key;
    } catch (error) {
      // A policy that allows the given prefix may deny the plain one.
      if (statusOf(error) === 403 || statusOf(error) === 404) return false;
      throw error;
    }
  }

  /** A policy that is limited to `team/*` denies all questions about the key `team`, and yet the folder is open. */
  private async statFileOutsidePolicy(path: string): Promise<FileInfo | undefined> {
    try {
      return await this.statFile(path);
    } catch (error) {
      if (!isDenied(error)) throw error;
      const isListed = await this.isListed(path).catch(() => false);
      if (isListed) throw error;
      return undefined;
    }
  }

  /** Where listing is allowed only for some prefixes, S3 answers 403 and not 404 for a missing key. */
  private async ifAbsent(path: string, error: unknown): Promise<undefined> {
    if (statusOf(error) === 403 && !(await this.isListed(path))) return undefined;
    // The answer to HEAD has no body. A listing that fails in the same way gives the server's reason.
    if (statusOf(error) === 400) await this.isListed(path);
    return ignoreNotFound(error);
  }

  private async isListed(path: string): Promise<boolean> {
    const { Bucket, Key } = locate(path);
    return (await this.firstKey({ Bucket, Prefix: Key })) === Key;
  }

  /** A page may be empty although more follow, as when it has passed only delete markers. */
  private async firstKey(request: ListObjectsV2CommandInput): Promise<string | undefined> {
    for await (const { Contents = [] } of paginateListObjectsV2({ client: this.s3, pageSize: 1 }, request)) {
      if (Contents.length > 0) return Contents[0].Key;
    }
    return undefined;
  }

  /** Resolves to false if the server lacks DeleteObjects, as Google Cloud Storage does. */
  private async removeInOneRequest(paths: string[]): Promise<boolean> {
    if (!this.hasDeleteObjects) return false;
    const Objects = paths.map((path) => ({ Key: locate(path).Key }));
    const request = { Bucket: locate(paths[0]).Bucket, Delete: { Objects, Quiet: true } };
    try {
      const { Errors = [] } = await this.s3.deleteObjects(request);
      // Removing the refused keys one by one retries them, and explains a failure that lasts.
      return Errors.length === 0;
    } catch (error) {
      if (UNSUPPORTED.has(statusOf(error))) this.hasDeleteObjects = false;
      return false;
    }
  }

  private entries(folder: string, Delimiter?: string): Promise<Entry[]> {
    return explained('list', folder, async () => {
      const request = { ...(await this.prefixOnServer(folder)), Delimiter };
      const pathOf = (key: string) => pathBelow(folder, request, key);
      const entries: Entry[] = [];
      for await (const { Contents = [], CommonPrefixes = [] } of paginateListObjectsV2({ client: this.s3 }, request)) {
        for (const { Prefix } of CommonPrefixes) entries.push(folderAt(pathOf(Prefix!.slice(0, -1))));
        for (const { Key, Size, ETag, LastModified } of Contents) {
          // Consoles mark a folder with an empty object.
          if (Key!.endsWith('/')) continue;
          const modifiedAt = LastModified?.getTime();
          entries.push({ path: pathOf(Key!), size: Size!, version: ETag!, isFolder: false, modifiedAt });
        }
      }
      return entries.sort(byPath);
    });
  }
}

function folderAt(path: string): Entry {
  return { path, size: 0, version: '', isFolder: true };
}
