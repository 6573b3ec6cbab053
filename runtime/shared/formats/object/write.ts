import { randomBytes } from 'node:crypto';
import { crc32 } from 'node:zlib';
import { ByteWriter } from '../../values/bytes.js';
import { writeFrame } from '../../values/frames.js';
import type { Encoder, Output } from '../output/encoder.js';
import { FORMAT_VERSION, MAGIC, MARKER_BYTES } from './format.js';

export function objectEncoder(out: Output): Encoder {
  const marker = randomBytes(MARKER_BYTES);
  const writeBlock = (frames: Uint8Array) => {
    const numbers = Buffer.alloc(12);
    numbers.writeUInt32LE(frames.length, 0);
    numbers.writeInt32LE(~frames.length, 4);
    numbers.writeUInt32LE(frames.length === 0 ? 0 : crc32(frames), 8);
    out.write(Buffer.concat([marker, numbers, frames]));
  };
  out.write(Buffer.concat([MAGIC, Buffer.of(FORMAT_VERSION), marker]));
  return {
    write(records) {
      const frames = new ByteWriter();
      writeFrame(frames, records);
      writeBlock(frames.copy());
    },
    finish: () => writeBlock(new Uint8Array(0)),
  };
}
