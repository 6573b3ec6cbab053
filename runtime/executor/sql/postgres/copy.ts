// Moves the bytes of COPY between a connection and a scratch file. No value is parsed here.
import { once } from 'node:events';
import { createReadStream } from 'node:fs';
import { dirname } from 'node:path';
import { Query, type Connection as Protocol, type QueryConfig } from 'pg';
import { BufferedFile } from '../../../shared/disk/buffered-file.js';
import { explainFullDisk } from '../../../shared/disk/full-disk.js';
import { MIB } from '../../../shared/settings/units.js';
import type { Callback, Connection } from '../../../shared/sql/postgres/connection.js';

const BUFFER_BYTES = MIB;

interface CopiedRows {
  rows: number;
  bytes: number;
  longestRowBytes: number;
}

/** `pg` has these methods, and its declarations leave them out. */
interface CopyProtocol extends Protocol {
  sendCopyFromChunk(chunk: Buffer): void;
  endCopyFrom(): void;
}

/** Runs a COPY TO STDOUT into a new file, after its `header`. */
export async function copyToFile(connection: Connection, sql: string, path: string, header: string) {
  const file = new RowFile(path, BUFFER_BYTES);
  try {
    file.add(Buffer.from(header));
    const { rowCount } = await connection.submit((callback) => new CopyOut(sql, file, callback));
    file.flush();
    return { rows: rowCount!, bytes: file.bytes, longestRowBytes: file.longestPieceBytes } satisfies CopiedRows;
  } catch (error) {
    throw explainFullDisk(file.failure ?? error, dirname(path));
  } finally {
    file.close();
  }
}

/** Runs a COPY FROM STDIN with the bytes of a file, and gives the number of rows that the server took. */
export async function copyFromFile(connection: Connection, sql: string, path: string): Promise<number> {
  const ended = new AbortController();
  try {
    return (await connection.submit((callback) => new CopyIn(sql, path, ended.signal, callback))).rowCount!;
  } finally {
    ended.abort();
  }
}

/** Its writes block, so the server can send no faster than the disk takes the rows. */
class RowFile extends BufferedFile {
  bytes = 0;
  failure?: unknown;

  add(row: Buffer): void {
    this.bytes += row.length;
    this.write(row);
  }
}

class CopyOut extends Query {
  constructor(
    text: string,
    private readonly file: RowFile,
    callback: Callback,
  ) {
    super({ text, queryMode: 'extended' } as QueryConfig, callback);
  }

  /** The server sends one message for each row. What is thrown here would end the slot, and not just the task. */
  handleCopyData({ chunk }: { chunk: Buffer }, protocol: Protocol): void {
    if (this.file.failure) return;
    try {
      this.file.add(chunk);
    } catch (error) {
      this.file.failure = error;
      protocol.stream.destroy();
    }
  }
}

class CopyIn extends Query {
  constructor(
    text: string,
    private readonly path: string,
    private readonly ended: AbortSignal,
    callback: Callback,
  ) {
    super(text, callback);
  }

  handleCopyInResponse(protocol: CopyProtocol): void {
    this.send(protocol).catch((error: unknown) => {
      if (!this.ended.aborted) protocol.stream.destroy(error as Error);
    });
  }

  private async send(protocol: CopyProtocol): Promise<void> {
    const signal = this.ended;
    for await (const chunk of createReadStream(this.path, { highWaterMark: BUFFER_BYTES, signal })) {
      protocol.sendCopyFromChunk(chunk as Buffer);
      if (protocol.stream.writableNeedDrain) await once(protocol.stream, 'drain', { signal });
    }
    protocol.endCopyFrom();
  }
}
