// This builds lists, maps and structs from the levels of their leaf columns. An entry's definition level says how
// deep its path is present, and its repetition level says in which list it begins a new item.
import { decodeVariantColumn } from 'hyparquet/src/variant.js';
import { BATCH_SIZE } from '../../values/column.js';
import { compileRowMaker } from '../input/rows.js';
import { describePath, kindOfField, nameOfField, type Field, type Leaf } from './fields.js';
import { UnreadableValue } from './footer.js';
import { variantParsersOf, type ConversionContext } from './leaves.js';
import { dataPagesOf, type Chunk, type DataPage, type Values } from './pages.js';

type ReadValue = () => unknown;

/** Other keys have no text that stands for them, so their map is a Map. */
const TEXT_KEY_KINDS = ['string', 'int', 'bigint', 'float', 'decimal', 'boolean', 'date', 'timestamp', 'time', 'null'];
const NO_ENTRY = -1;

/** Walks the entries of one leaf column, a page at a time. */
class Cursor {
  /** Both levels are NO_ENTRY after the last entry. */
  definition = NO_ENTRY;
  repetition = NO_ENTRY;
  private definitions: Uint8Array = new Uint8Array(0);
  private repetitions: Uint8Array = new Uint8Array(0);
  private values: Values = [];
  private finish: DataPage['finish'];
  private nextEntry = 0;
  private nextValue = 0;

  constructor(private readonly pages: Iterator<DataPage>) {
    this.loadEntry();
  }

  skip(): void {
    if (this.definition === NO_ENTRY) throw new Error('a column has fewer values than its row group has rows');
    this.loadEntry();
  }

  take(): unknown {
    const decoded = this.values[this.nextValue];
    const value = this.finish ? this.finish(decoded) : decoded;
    this.nextValue += 1;
    this.skip();
    return value;
  }

  private loadEntry(): void {
    while (this.nextEntry === this.definitions.length) {
      const page = this.pages.next();
      if (page.done) {
        this.definition = NO_ENTRY;
        this.repetition = NO_ENTRY;
        return;
      }
      this.definitions = page.value.definitions;
      this.repetitions = page.value.repetitions;
      this.values = page.value.values();
      this.finish = page.value.finish;
      this.nextEntry = 0;
      this.nextValue = 0;
    }
    this.definition = this.definitions[this.nextEntry];
    this.repetition = this.repetitions.length > 0 ? this.repetitions[this.nextEntry] : 0;
    this.nextEntry += 1;
  }
}

export function* nestedValues(
  column: Field,
  chunks: Chunk[],
  rowCount: number,
  context: ConversionContext,
): Generator<Values> {
  const cursors = new Map(chunks.map((chunk) => [chunk.leaf, new Cursor(dataPagesOf(chunk))]));
  const read = new Assembler(cursors, context).readerOf(column);
  for (let left = rowCount; left > 0; left -= BATCH_SIZE) {
    const values = new Array<unknown>(Math.min(left, BATCH_SIZE));
    for (let i = 0; i < values.length; i++) values[i] = read();
    yield values;
  }
}

class Assembler {
  constructor(
    private readonly cursors: Map<Leaf, Cursor>,
    private readonly context: ConversionContext,
  ) {}

  /** A null or an empty list has one entry in each leaf below it. */
  readerOf(field: Field): ReadValue {
    const cursors = this.cursorsOf(field);
    const [first] = cursors;
    const readPresent = this.presentReaderOf(field);
    const { definition } = field;
    return () => {
      if (first.definition >= definition) return readPresent();
      for (const cursor of cursors) cursor.skip();
      return null;
    };
  }

  private cursorsOf(field: Field): Cursor[] {
    if (field.leaves.length === 0) throw new Error(`column ${describePath(field.path)} is a group with no fields`);
    return field.leaves.map((leaf) => this.cursors.get(leaf)!);
  }

  private presentReaderOf(field: Field): ReadValue {
    switch (field.shape) {
      case 'leaf': {
        const [cursor] = this.cursorsOf(field);
        return () => cursor.take();
      }
      case 'list':
        return this.itemsReaderOf(field, this.readerOf(field.item));
      case 'map':
        return this.mapReaderOf(field, field.key, field.value);
      case 'struct':
        return this.structReaderOf(field.fields);
      case 'variant': {
        const readStruct = this.structReaderOf(field.fields);
        const parsers = variantParsersOf(describePath(field.path), this.context);
        return () => decodeVariantColumn(readStruct(), parsers) ?? null;
      }
    }
  }

  private structReaderOf(fields: Field[]): ReadValue {
    refuseRepeatedNames(fields);
    const readers = fields.map((field) => this.readerOf(field));
    const members = fields.map((field, i): [string, string] => [nameOfField(field), `readers[${i}]()`]);
    const make = compileRowMaker<(readers: ReadValue[]) => object>(['readers'], members);
    return () => make(readers);
  }

  private itemsReaderOf<Item>(list: Field, readItem: () => Item): () => Item[] {
    const cursors = this.cursorsOf(list);
    const [first] = cursors;
    const { definition, repetition } = list;
    return () => {
      if (first.definition === definition) {
        for (const cursor of cursors) cursor.skip();
        return [];
      }
      const items = [readItem()];
      while (first.repetition > repetition) items.push(readItem());
      return items;
    };
  }

  private mapReaderOf(map: Field, key: Field, value: Field): ReadValue {
    const readKey = this.readerOf(key);
    const readValue = this.readerOf(value);
    const readEntries = this.itemsReaderOf(map, (): [unknown, unknown] => [readKey(), readValue()]);
    if (!TEXT_KEY_KINDS.includes(kindOfField(key))) return () => new Map(readEntries());
    const column = describePath(map.path);
    return () => objectOf(readEntries(), column);
  }
}

function objectOf(entries: [unknown, unknown][], column: string): object {
  const object: Record<string, unknown> = {};
  for (const [key, value] of entries) {
    const name = key instanceof Date ? key.toISOString() : String(key);
    if (Object.hasOwn(object, name)) {
      const advice = key instanceof Date ? " If they differ below a millisecond, set timestamps: 'bigint'." : '';
      throw new UnreadableValue(`A map in column ${column} has two entries with the key ${name}.${advice}`);
    }
    if (name !== '__proto__') object[name] = value;
    else Object.defineProperty(object, name, { value, enumerable: true, writable: true, configurable: true });
  }
  return object;
}

/** An object could keep only one of two fields with one name. */
export function refuseRepeatedNames(fields: Field[]): void {
  const seen = new Set<string>();
  for (const field of fields) {
    if (seen.has(nameOfField(field))) throw new UnreadableValue(`Two columns are named ${describePath(field.path)}.`);
    seen.add(nameOfField(field));
  }
}
