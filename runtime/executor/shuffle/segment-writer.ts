import { crc32 } from 'node:zlib';
import { indexSegments } from '../../shared/plan/segments.js';
import type { MapStatus } from '../../shared/plan/stage.js';
import type { RunningTask } from '../../shared/task/running-task.js';
import { ByteWriter } from '../../shared/values/bytes.js';
import { CHECKSUM_BYTES, checksumSeed, writeSegmentHeader } from './block-format.js';
import { BlockStream } from './block-stream.js';
import { SegmentCompressor } from './compression.js';
import type { ShuffleServices } from './services.js';

/** Stores a map task's segments. They come in rounds, each with one segment for every reducer in order. */
export class SegmentWriter {
  private readonly output: BlockStream;
  private readonly compressor?: SegmentCompressor;
  private readonly sizes: number[] = [];
  private readonly scratch = new ByteWriter(16);
  private readonly checksum = Buffer.alloc(CHECKSUM_BYTES);
  private bytes = 0;

  constructor(
    shuffleId: number,
    private readonly reducers: number,
    private readonly running: RunningTask<ShuffleServices>,
  ) {
    this.output = new BlockStream(shuffleId, running);
    const { settings } = running.application;
    // A local folder has room to spare, so compression would only cost time there.
    const isCompressing = settings['spark.shuffle.compress'] && settings['spark.redis.url'] !== undefined;
    if (isCompressing) this.compressor = new SegmentCompressor();
  }

  /** Adds the next reducer's segment. */
  write(content: Buffer): void {
    const body = this.compressor?.compressIfItPays(content) ?? content;
    const reducer = this.sizes.length % this.reducers;
    const { scratch } = this;
    scratch.length = 0;
    writeSegmentHeader(scratch, body.length, content.length);
    const header = scratch.written();
    const checksum = crc32(body, crc32(header, checksumSeed(this.running.task.taskId, reducer)));
    this.output.write(header);
    this.output.write(body);
    this.checksum.writeUInt32LE(checksum);
    this.output.write(this.checksum);
    const size = header.length + body.length + CHECKSUM_BYTES;
    this.sizes.push(size);
    this.bytes += size;
  }

  /** Says that the next reducer gets nothing in this round. */
  skip(): void {
    this.sizes.push(0);
  }

  close(): MapStatus {
    const overflow = this.output.close();
    return { taskId: this.running.task.taskId, bytes: this.bytes, overflow, segments: indexSegments(this.sizes) };
  }
}
