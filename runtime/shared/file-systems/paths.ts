import { resolve } from 'node:path';
import { BrazierError } from '../errors.js';

const S3 = 's3://';
const STAGING_PREFIX = '_temporary-';

/** Gives an absolute local path or `s3://bucket/key`, with no slash at the end. */
export function resolvePath(given: string, base = process.cwd()): string {
  if (typeof given !== 'string' || given === '') {
    throw new BrazierError('INVALID_PATH', `A path must be a string that is not empty, not ${JSON.stringify(given)}.`);
  }
  const inS3 = /^s3[an]?:\/\/([^/].*?)\/*$/is.exec(given);
  if (inS3) return S3 + inS3[1];
  // Taken as a local path, this would have a save succeed and leave nothing in the bucket.
  if (/^\s*s3[an]?:[/\\]/i.test(given)) {
    const problem = `"${given}" is not a valid S3 path. It must begin with s3://BUCKET.`;
    const advice = given.includes('://') ? '' : ' Join its parts as text, since path.join drops one of the slashes.';
    throw new BrazierError('INVALID_PATH', problem + advice);
  }
  const url = /^file:\/\/(?:localhost)?(\/.*)$/is.exec(given);
  if (url) return resolve(unescapePercent(url[1]));
  // Hadoop's spelling, which `wholeTextFiles` gives, escapes nothing.
  if (/^file:\/[^/]/i.test(given)) return resolve(given.slice('file:'.length));
  if (!/^[a-z][a-z\d+.-]*:\/\//i.test(given)) return resolve(base, given);
  const known = 'Paths are local, or begin with file:///, s3://BUCKET or s3a://BUCKET.';
  throw new BrazierError('INVALID_PATH', `Brazier cannot reach ${given}. ${known}`);
}

export function isS3(path: string): boolean {
  return path.startsWith(S3);
}

/** Splits off what has no parent: `/` or `s3://bucket`. */
export function segmentsOf(path: string): { root: string; segments: string[] } {
  if (!isS3(path)) return { root: '/', segments: path.split('/').filter(Boolean) };
  const [bucket, ...segments] = path.slice(S3.length).split('/');
  return { root: S3 + bucket, segments };
}

/** Tells whether an S3 key has a doubled slash, `.` or `..`. AWS takes those as they are, and some servers drop them. */
export function hasUnusualSegment(path: string): boolean {
  return isS3(path) && segmentsOf(path).segments.some((segment) => ['', '.', '..'].includes(segment));
}

export function childOf(folder: string, name: string): string {
  return folder.endsWith('/') ? folder + name : `${folder}/${name}`;
}

export function parentOf(path: string): string {
  return path.slice(0, path.lastIndexOf('/')) || '/';
}

export function nameOf(path: string): string {
  return path.slice(path.lastIndexOf('/') + 1);
}

export function isWithin(path: string, folder: string): boolean {
  return path === folder || path.startsWith(childOf(folder, ''));
}

/** This is Hadoop's rule, with Spark's exception for `_key=value` folders. */
export function isHidden(path: string): boolean {
  const name = nameOf(path);
  return name.startsWith('.') || (name.startsWith('_') && !name.includes('='));
}

/** Tells whether a reader of the folder would come to the path. */
export function isVisibleWithin(path: string, folder: string): boolean {
  return isWithin(path, folder) && !relativePath(folder, path).split('/').some(isHidden);
}

export function stagingFolderOf({ folder, id }: { folder: string; id: string }): string {
  return childOf(folder, STAGING_PREFIX + id);
}

export function isStaging(path: string, folder: string): boolean {
  return path.startsWith(childOf(folder, STAGING_PREFIX));
}

/** Tells whether a file is named as the saves of Brazier, Spark and Hadoop name theirs. */
export function isPartFile(path: string): boolean {
  return nameOf(path).startsWith('part-');
}

/** Gives the part of a path that lies below a folder. */
export function relativePath(folder: string, path: string): string {
  return path.slice(childOf(folder, '').length);
}

export function byPath(a: { path: string }, b: { path: string }): number {
  return a.path < b.path ? -1 : Number(a.path > b.path);
}

/** Leaves a `%` that begins no escape as it is. */
export function unescapePercent(text: string): string {
  return text.replace(/(%[\da-f]{2})+/gi, (escapes) => Buffer.from(escapes.replaceAll('%', ''), 'hex').toString());
}
