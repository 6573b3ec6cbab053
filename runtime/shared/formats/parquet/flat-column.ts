// These loops are hot. A column that is not nested is decoded page by page, as a row group may hold millions of rows.
import { asBuffer } from '../../values/bytes.js';
import { BATCH_SIZE } from '../../values/column.js';
import { dataPagesOf, type Chunk, type DataPage, type Values } from './pages.js';

export function* flatValues(chunk: Chunk): Generator<Values> {
  const present = chunk.leaf.maxDefinition;
  for (const page of dataPagesOf(chunk)) {
    if (page.plainText) yield* plainStrings(asBuffer(page.plainText), page.definitions, chunk);
    else if (page.valueCount === page.definitions.length && !page.finish) yield page.values();
    else yield* finishedWithNulls(page, present);
  }
}

function* finishedWithNulls(page: DataPage, present: number): Generator<Values> {
  const { definitions, finish } = page;
  const values = page.values();
  for (let row = 0, next = 0; row < definitions.length;) {
    const batch = new Array<unknown>(Math.min(BATCH_SIZE, definitions.length - row));
    for (let i = 0; i < batch.length; i++) {
      if (definitions[row++] !== present) batch[i] = null;
      else batch[i] = finish ? finish(values[next++]) : values[next++];
    }
    yield batch;
  }
}

/** The library would make a view and then a string of every string in the page at once. */
function* plainStrings(bytes: Buffer, definitions: Uint8Array, { leaf, conversion }: Chunk): Generator<Values> {
  const present = leaf.maxDefinition;
  for (let row = 0, at = 0; row < definitions.length;) {
    const strings = new Array<unknown>(Math.min(BATCH_SIZE, definitions.length - row)).fill(null);
    for (let i = 0; i < strings.length; i++) {
      if (definitions[row++] !== present) continue;
      const start = at + 4;
      at = start + bytes.readUInt32LE(at);
      const text = bytes.toString('utf8', start, at);
      // The conversion is slower, and warns if the bytes are not UTF-8.
      strings[i] = text.includes('\ufffd') ? conversion.decode!(bytes.subarray(start, at)) : text;
    }
    if (at > bytes.length) throw new Error('a string reaches past its page');
    yield strings;
  }
}
