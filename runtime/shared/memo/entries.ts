// An entry is the hash of a key, a length, and then the key and its result. Each stands alone, so that entries can be
// sorted and skipped without being decoded.
import { ByteReader, ByteWriter } from '../values/bytes.js';
import { Decoder, decodeValue, Encoder, encodeValue } from '../values/codec.js';
import { instanceExtension } from '../values/instances.js';
import { Unsendable } from '../values/unsendable.js';
import { hashOfMemoKey, type HashRange } from './hash-ranges.js';

export interface EncodedEntry {
  hash: number;
  /** These are all bytes of the entry, from its hash on. */
  bytes: Uint8Array;
}

export function encodeEntries(entries: [key: unknown, result: unknown][]): Uint8Array {
  const out = new ByteWriter();
  for (const [key, result] of entries) {
    out.u32(hashOfMemoKey(key));
    const lengthAt = out.length;
    out.u32(0);
    const encoder = new Encoder(out, instanceExtension());
    try {
      encoder.value(key);
      encoder.value(result);
    } catch (error) {
      throw error instanceof Unsendable ? error.asError('result') : error;
    }
    out.setU32(lengthAt, out.length - lengthAt - 4);
  }
  return out.copy();
}

export function splitEntries(bytes: Uint8Array): EncodedEntry[] {
  const entries: EncodedEntry[] = [];
  const input = new ByteReader(bytes);
  while (!input.done) {
    const start = input.position;
    const hash = input.u32();
    const length = input.u32();
    input.skip(length);
    entries.push({ hash, bytes: bytes.subarray(start, input.position) });
  }
  return entries;
}

/** Decodes those of the entries whose hashes are in the range. */
export function* readEntries(bytes: Uint8Array, { first, last }: HashRange): Generator<[unknown, unknown]> {
  const input = new ByteReader(bytes);
  while (!input.done) {
    const hash = input.u32();
    const length = input.u32();
    if (hash < first || hash > last) {
      input.skip(length);
      continue;
    }
    const decoder = new Decoder(input, instanceExtension());
    const key = decoder.value();
    const result = decoder.value();
    yield [key, result];
  }
}

export function copyOfResult(result: unknown): unknown {
  if (typeof result !== 'object' || result === null) return result;
  return decodeValue(encodeValue(result, instanceExtension()), instanceExtension());
}
