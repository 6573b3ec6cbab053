// A small S3 server on loopback that keeps its objects in memory. It is quick, and can behave as particular servers do.
import { createHash, randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';

const md5 = (bytes, encoding = 'hex') => createHash('md5').update(bytes).digest(encoding);
const escape = (text) => String(text).replace(/[<>&]/g, (mark) => `&#${mark.charCodeAt(0)};`);
const unescape = (text) => text.replaceAll('&lt;', '<').replaceAll('&gt;', '>').replaceAll('&amp;', '&');
const tag = (name, ...children) => `<${name}>${children.flat().join('')}</${name}>`;
const fields = (values) => Object.entries(values).map(([name, value]) => tag(name, escape(value)));

export function s3Error(status, Code, Message = Code) {
  return { status, body: tag('Error', fields({ Code, Message })) };
}

export class MemoryS3 {
  url = 's3://test';
  objects = new Map();
  uploads = new Map();
  #servers = [];

  constructor() {
    const credentials = { AWS_ACCESS_KEY_ID: 'test-key', AWS_SECRET_ACCESS_KEY: 'test-secret' };
    Object.assign(process.env, credentials, { AWS_REGION: 'us-east-1' });
  }

  /**
   * Opens a port, and gives the settings that lead to it. `intercept(request, answer)` may give an answer of its own,
   * or call `answer`. A request has an `operation`, such as `PutObject`, a `key`, a `query`, `headers` and a `body`.
   */
  async listen(intercept = (request, answer) => answer(request)) {
    const server = createServer(async (incoming, outgoing) => {
      const request = await requestOf(incoming);
      const answer = await intercept(request, (changed = request) => this[changed.operation](changed));
      const { status = 200, headers = {}, body = '' } = answer;
      outgoing.writeHead(status, { 'content-length': Buffer.byteLength(body), ...headers }).end(body);
    });
    // Tests turn retries off, so a connection must not be closed as idle just when it is used again.
    server.keepAliveTimeout = 0;
    this.#servers.push(server);
    await once(server.listen(0, '127.0.0.1'), 'listening');
    return { 'spark.s3.endpoint': `http://127.0.0.1:${server.address().port}` };
  }

  stop() {
    for (const server of this.#servers.splice(0)) server.close().closeAllConnections();
  }

  put(key, content, metadata = {}) {
    const body = Buffer.from(content);
    this.objects.set(key, { body, metadata, etag: `"${md5(body)}"` });
  }

  PutObject({ key, headers, body }) {
    if (headers['if-none-match'] === '*' && this.objects.has(key)) return s3Error(412, 'PreconditionFailed');
    this.put(key, body);
    return {};
  }

  GetObject({ key, headers }) {
    const object = this.objects.get(key);
    if (!object) return s3Error(404, 'NoSuchKey');
    if ((headers['if-match'] ?? object.etag) !== object.etag) return s3Error(412, 'PreconditionFailed');
    const [start = 0, end = Infinity] = headers.range?.match(/\d+/g).map(Number) ?? [];
    return { headers: { etag: object.etag, ...object.metadata }, body: object.body.subarray(start, end + 1) };
  }

  HeadObject(request) {
    return this.GetObject(request);
  }

  DeleteObject({ key }) {
    this.objects.delete(key);
    return { status: 204 };
  }

  DeleteObjects({ body }) {
    for (const [, key] of String(body).matchAll(/<Key>(.*?)<\/Key>/gs)) this.objects.delete(unescape(key));
    return { body: tag('DeleteResult') };
  }

  ListObjectsV2({ query }) {
    const { prefix = '', delimiter, 'continuation-token': after = '', 'max-keys': limit = 1000 } = query;
    const nameOf = (key) => {
      const end = delimiter ? key.indexOf(delimiter, prefix.length) : -1;
      return end < 0 ? key : key.slice(0, end + 1);
    };
    const keys = [...this.objects.keys()].filter((key) => key.startsWith(prefix));
    const names = [...new Set(keys.map(nameOf))].filter((name) => name > after).sort();
    const page = names.slice(0, Number(limit));
    const entries = page.map((Key) => {
      if (delimiter && Key.endsWith(delimiter) && Key !== prefix) return tag('CommonPrefixes', fields({ Prefix: Key }));
      const { body, etag } = this.objects.get(Key);
      return tag('Contents', fields({ Key, Size: body.length, ETag: etag }));
    });
    const next = names.length > page.length ? { IsTruncated: true, NextContinuationToken: page.at(-1) } : {};
    return { body: tag('ListBucketResult', entries, fields(next)) };
  }

  CreateMultipartUpload({ key, headers }) {
    const UploadId = randomUUID();
    const metadata = Object.fromEntries(Object.entries(headers).filter(([name]) => name.startsWith('x-amz-meta-')));
    this.uploads.set(UploadId, { key, metadata, parts: [] });
    return { body: tag('InitiateMultipartUploadResult', fields({ UploadId })) };
  }

  UploadPart({ query, body }) {
    return this.#withUpload(query, ({ parts }) => {
      parts[query.partNumber - 1] = body;
      return { headers: { etag: `"${md5(body)}"` } };
    });
  }

  ListParts({ query }) {
    return this.#withUpload(query, ({ parts }) => {
      const listed = parts.map((_, index) => tag('Part', fields({ PartNumber: index + 1 })));
      return { body: tag('ListPartsResult', listed) };
    });
  }

  CompleteMultipartUpload({ query }) {
    return this.#withUpload(query, ({ key, parts, metadata }) => {
      this.put(key, Buffer.concat(parts), metadata);
      this.uploads.delete(query.uploadId);
      return { body: tag('CompleteMultipartUploadResult', fields({ Key: key })) };
    });
  }

  AbortMultipartUpload({ query }) {
    return this.#withUpload(query, () => {
      this.uploads.delete(query.uploadId);
      return { status: 204 };
    });
  }

  ListMultipartUploads({ query }) {
    const uploads = [...this.uploads].filter(([, { key }]) => key.startsWith(query.prefix ?? ''));
    const listed = uploads.map(([UploadId, { key }]) => tag('Upload', fields({ Key: key, UploadId })));
    return { body: tag('ListMultipartUploadsResult', listed) };
  }

  #withUpload({ uploadId }, use) {
    return this.uploads.has(uploadId) ? use(this.uploads.get(uploadId)) : s3Error(404, 'NoSuchUpload');
  }
}

export function hasRightMd5({ headers, body }) {
  return headers['content-md5'] === md5(body, 'base64');
}

async function requestOf(incoming) {
  const { pathname, searchParams } = new URL(incoming.url, 'http://127.0.0.1');
  const key = decodeURIComponent(pathname.split('/').slice(2).join('/'));
  const query = Object.fromEntries(searchParams);
  const body = Buffer.concat(await incoming.toArray());
  return { operation: operationOf(incoming.method, query), key, query, headers: incoming.headers, body };
}

function operationOf(method, query) {
  if ('list-type' in query) return 'ListObjectsV2';
  if ('delete' in query) return 'DeleteObjects';
  if ('uploads' in query) return method === 'GET' ? 'ListMultipartUploads' : 'CreateMultipartUpload';
  if ('uploadId' in query) {
    const operations = { PUT: 'UploadPart', GET: 'ListParts', POST: 'CompleteMultipartUpload' };
    return operations[method] ?? 'AbortMultipartUpload';
  }
  return { GET: 'GetObject', HEAD: 'HeadObject', PUT: 'PutObject', DELETE: 'DeleteObject' }[method];
}
