// On S3, a staged file is a multipart upload that is not completed. Once it is aborted, nobody can complete it.
import type { ListMultipartUploadsCommandInput, S3 } from '@aws-sdk/client-s3';
import { concurrently } from './concurrently.js';
import type { FileSystem, StagedEntry, StagedFile, Stager, Staging } from './file-system.js';
import { locate, pathBelow, prefixOf, type Prefix } from './s3-client.js';
import { explained, ignoreNotFound } from './s3-errors.js';

/** Each object carries the id of its save in this metadata, as its ETag would be the same for the same content. */
export const SAVE_ID_METADATA = 'brazier-save';

export class S3Stager implements Stager {
  constructor(
    private readonly s3: S3,
    private readonly fileSystem: Pick<FileSystem, 'statFile' | 'remove'>,
    private readonly prefixOnServer: (folder: string) => Promise<Prefix>,
  ) {}

  async open(): Promise<StagedEntry[]> {
    return [];
  }

  async beginUpload(path: string, saveId: string): Promise<string> {
    const upload = { ...locate(path), Metadata: { [SAVE_ID_METADATA]: saveId } };
    const { UploadId } = await explained('write', path, () => this.s3.createMultipartUpload(upload));
    return UploadId!;
  }

  async uploadPart(path: string, UploadId: string, PartNumber: number, Body: Uint8Array): Promise<string> {
    const part = { ...locate(path), UploadId, PartNumber, Body };
    const { ETag } = await explained('write', path, () => this.s3.uploadPart(part));
    return ETag!;
  }

  async abortUpload(path: string, UploadId: string): Promise<void> {
    await explained('abort an upload of', path, () =>
      this.s3.abortMultipartUpload({ ...locate(path), UploadId }).catch(ignoreNotFound),
    );
  }

  async stage({ id }: Staging, path: string, content: string): Promise<StagedFile> {
    const bytes = Buffer.from(content);
    const handle = await this.beginUpload(path, id);
    return { path, size: bytes.length, handle, parts: [await this.uploadPart(path, handle, 1, bytes)] };
  }

  async publish({ path, handle, parts }: StagedFile): Promise<void> {
    const Parts = parts!.map((ETag, index) => ({ ETag, PartNumber: index + 1 }));
    const upload = { ...locate(path), UploadId: handle, MultipartUpload: { Parts } };
    await explained('publish', path, () => this.s3.completeMultipartUpload(upload));
  }

  async isStaged({ path, handle }: StagedFile): Promise<boolean> {
    const request = { ...locate(path), UploadId: handle, MaxParts: 1 };
    const found = await explained('look up an upload of', path, () => this.s3.listParts(request).catch(ignoreNotFound));
    // Some servers list no parts for a missing upload, where AWS answers 404.
    return Boolean(found?.Parts?.length);
  }

  async isPublished({ path }: StagedFile, saveId: string): Promise<boolean> {
    return (await this.fileSystem.statFile(path))?.saveId === saveId;
  }

  removePublished(_staging: Staging, paths: string[]): Promise<void> {
    return this.fileSystem.remove(paths);
  }

  /** SeaweedFS drops `.` and `..` from the keys of objects but not from those of uploads, so both spellings are listed. */
  async list(folder: string): Promise<StagedEntry[]> {
    const given = prefixOf(folder);
    const onServer = await explained('list the uploads of', folder, () => this.prefixOnServer(folder));
    const uploads = await this.listUnder(onServer, folder);
    if (given.Prefix === onServer.Prefix) return uploads;
    return [...uploads, ...(await this.listUnder(given, folder))];
  }

  async drop(entries: StagedEntry[]): Promise<void> {
    await concurrently(entries, ({ path, pathOnServer = path, handle }) => this.abortUpload(pathOnServer, handle));
  }

  private async listUnder(prefix: Prefix, folder: string): Promise<StagedEntry[]> {
    const uploads: StagedEntry[] = [];
    let request: ListMultipartUploadsCommandInput = prefix;
    for (;;) {
      const page = await explained('list the uploads of', folder, () => this.s3.listMultipartUploads(request));
      for (const { Key, UploadId } of page.Uploads ?? []) {
        const pathOnServer = `s3://${prefix.Bucket}/${Key}`;
        uploads.push({ path: pathBelow(folder, prefix, Key!), pathOnServer, handle: UploadId! });
      }
      if (!page.IsTruncated) return uploads;
      request = { ...request, KeyMarker: page.NextKeyMarker, UploadIdMarker: page.NextUploadIdMarker };
    }
  }
}
