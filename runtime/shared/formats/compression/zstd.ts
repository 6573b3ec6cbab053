// This is the reference decoder, built as WebAssembly. Unlike the decoders in JavaScript, it verifies checksums.
import { ZSTDDecoder } from 'zstddec/stream';

const decoder = new ZSTDDecoder();

/** This must resolve first. A top-level `await` would make bundlers fail with an error that hides Brazier's own. */
export const ready = decoder.init();

export function* decompressZstd(chunks: Iterator<Uint8Array>): Generator<Uint8Array> {
  let isAbandoned = false;
  let emptyOutputsLeft = 0;
  function* input(): Generator<Uint8Array> {
    while (!isAbandoned) {
      const next = chunks.next();
      if (next.done) return;
      emptyOutputsLeft = next.value.length;
      yield next.value;
    }
  }

  // The library reports no decoding error, but gives empty outputs without end. A sound step uses a byte of input.
  const outputs = decoder.decodeStreaming(input());
  function nextOutput(): Uint8Array | undefined {
    const next = outputs.next();
    if (next.done) return undefined;
    if (next.value.length === 0) emptyOutputsLeft -= 1;
    if (emptyOutputsLeft < 0) throw new Error('it fails to decode, or needs a dictionary or a window over 128 MiB');
    return next.value;
  }

  try {
    for (let output = nextOutput(); output; output = nextOutput()) yield output;
  } finally {
    // The library frees its memory only at the end of its input, so a reader that stops early must lead it there.
    isAbandoned = true;
    try {
      while (nextOutput());
    } catch {
      // It complains that the input ended early, which is intended here.
    }
  }
}
