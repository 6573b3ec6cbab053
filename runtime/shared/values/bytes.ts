const BEYOND_LATIN1 = /[\u0100-\uffff]/;

/** Appends little-endian values to a buffer that grows. */
export class ByteWriter {
  length = 0;
  private buffer: Buffer;
  private view: DataView;

  constructor(capacity = 256) {
    this.buffer = Buffer.allocUnsafe(capacity);
    this.view = viewOf(this.buffer);
  }

  u8(value: number): void {
    const at = this.claim(1);
    this.buffer[at] = value;
  }

  u32(value: number): void {
    const at = this.claim(4);
    this.view.setUint32(at, value, true);
  }

  /** Writes a whole number from 0 to 2^53, seven bits to a byte, lowest first. */
  varint(value: number): void {
    let rest = value;
    while (rest >= 128) {
      this.u8((rest & 127) | 128);
      rest = Math.floor(rest / 128);
    }
    this.u8(rest);
  }

  setU32(at: number, value: number): void {
    this.view.setUint32(at, value, true);
  }

  f64(value: number): void {
    const at = this.claim(8);
    this.view.setFloat64(at, value, true);
  }

  raw(source: ArrayBufferView): void {
    const at = this.claim(source.byteLength);
    this.buffer.set(new Uint8Array(source.buffer, source.byteOffset, source.byteLength), at);
  }

  /** Appends zeros, and gives a view of them that is valid until the next write. */
  zeros(size: number): DataView {
    const at = this.claim(size);
    return viewOf(this.buffer.subarray(at, this.length).fill(0));
  }

  bytes(source: ArrayBufferView): void {
    this.u32(source.byteLength);
    this.raw(source);
  }

  /** Writes Latin-1 or UTF-16, as V8 holds the text. Both are plain copies, and UTF-8 would lose lone surrogates. */
  string(text: string): void {
    const wide = isWide(text);
    this.u32(text.length * 2 + Number(wide));
    const at = this.claim(wide ? text.length * 2 : text.length);
    if (wide || text.length > 24) this.buffer.write(text, at, wide ? 'utf16le' : 'latin1');
    else for (let i = 0; i < text.length; i++) this.buffer[at + i] = text.charCodeAt(i);
  }

  /** Gives what was written, which is valid until the next write. */
  written(from = 0): Buffer {
    return this.buffer.subarray(from, this.length);
  }

  /** Gives what was written, in memory of its own, so that it can be kept or transferred. */
  copy(): Uint8Array<ArrayBuffer> {
    return new Uint8Array(this.written());
  }

  private claim(size: number): number {
    const at = this.length;
    if (at + size > this.buffer.length) this.grow(at + size);
    this.length = at + size;
    return at;
  }

  private grow(needed: number): void {
    const larger = Buffer.allocUnsafe(Math.max(needed, this.buffer.length * 2));
    this.buffer.copy(larger, 0, 0, this.length);
    this.buffer = larger;
    this.view = viewOf(larger);
  }
}

/** Reads what a ByteWriter wrote. */
export class ByteReader {
  position = 0;
  private readonly buffer: Buffer;
  readonly view: DataView;

  constructor(bytes: Uint8Array) {
    this.buffer = asBuffer(bytes);
    this.view = viewOf(bytes);
  }

  get done(): boolean {
    return this.position >= this.buffer.length;
  }

  /** Moves past `size` bytes, and returns where they begin. */
  skip(size: number): number {
    const at = this.position;
    this.position = at + size;
    return at;
  }

  u8(): number {
    return this.view.getUint8(this.skip(1));
  }

  u32(): number {
    return this.view.getUint32(this.skip(4), true);
  }

  varint(): number {
    let value = 0;
    for (let scale = 1; ; scale *= 128) {
      const byte = this.u8();
      value += (byte & 127) * scale;
      if (byte < 128) return value;
    }
  }

  f64(): number {
    return this.view.getFloat64(this.skip(8), true);
  }

  /** Gives a view of the input, not a copy. */
  raw(size: number): Buffer {
    return this.buffer.subarray(this.skip(size), this.position);
  }

  bytes(): Buffer {
    return this.raw(this.u32());
  }

  string(): string {
    const header = this.u32();
    const wide = header % 2 === 1;
    const at = this.skip(wide ? header - 1 : header / 2);
    return this.buffer.toString(wide ? 'utf16le' : 'latin1', at, this.position);
  }
}

export function asBuffer(bytes: Uint8Array): Buffer {
  return Buffer.from(bytes.buffer, bytes.byteOffset, bytes.byteLength);
}

export function viewOf(bytes: Uint8Array): DataView {
  return new DataView(bytes.buffer, bytes.byteOffset, bytes.byteLength);
}

/** Tells whether V8 needs two bytes for each of its characters. */
export function isWide(text: string): boolean {
  return BEYOND_LATIN1.test(text);
}

/** Makes a copy that all threads can read, with no further copy. */
export function sharedCopy(bytes: Uint8Array): Uint8Array {
  const copy = new Uint8Array(new SharedArrayBuffer(bytes.length));
  copy.set(bytes);
  return copy;
}
