// This reads a file's schema as a tree of lists, maps, structs and leaves, by the rules of parquet-format's
// LogicalTypes.md, including those for the layouts of older writers.
import { parquetSchema, type FileMetaData, type SchemaElement, type SchemaTree } from 'hyparquet';
import type { ValueKind } from '../../file-options/plans.js';

/** A leaf is a column of values as the file stores it. */
export interface Leaf {
  /** This is the place of its chunk in each row group. */
  index: number;
  element: SchemaElement;
  kind: ValueKind;
  path: string[];
  maxDefinition: number;
  maxRepetition: number;
}

interface Position {
  /** These are the names from the column down, with `[]` for a list's item. They do not depend on a list's layout. */
  path: string[];
  /** A value with a lower definition level is null. */
  definition: number;
  repetition: number;
}

export type Field = Position & { leaves: Leaf[] } & (
    | { shape: 'leaf' }
    | { shape: 'struct' | 'variant'; fields: Field[] }
    | { shape: 'list'; item: Field }
    | { shape: 'map'; key: Field; value: Field }
  );

export const nameOfField = ({ path }: { path: string[] }) => path.at(-1)!;
export const describePath = (path: string[]) => path.join('.').replaceAll('.[]', '[]');

export function kindOfField(field: Field): ValueKind {
  return field.shape === 'leaf' ? field.leaves[0].kind : field.shape;
}

export function childrenOf(field: Field): Field[] {
  if (field.shape === 'leaf') return [];
  if (field.shape === 'list') return [field.item];
  return field.shape === 'map' ? [field.key, field.value] : field.fields;
}

/** Gives a file's top-level columns. */
export function columnsOf(metadata: FileMetaData): Field[] {
  return new FieldBuilder().childrenOf(parquetSchema(metadata), { path: [], definition: 0, repetition: 0 });
}

class FieldBuilder {
  private leafCount = 0;

  childrenOf(group: SchemaTree, at: Position): Field[] {
    return group.children.map((child) => this.fieldOf(child, at, child.element.name));
  }

  /** A repeated field that is in no list or map is a list itself. */
  private fieldOf(node: SchemaTree, parent: Position, name: string): Field {
    const at = { ...parent, path: [...parent.path, name] };
    switch (node.element.repetition_type) {
      case 'REPEATED':
        return listOf(at, this.contentOf(node, itemOf(at)));
      case 'OPTIONAL':
        return this.contentOf(node, { ...at, definition: at.definition + 1 });
      default:
        return this.contentOf(node, at);
    }
  }

  private contentOf(node: SchemaTree, at: Position): Field {
    const { element, children } = node;
    if (children.length === 0 && element.type !== undefined) return this.leafOf(element, at);
    const annotation = element.logical_type?.type ?? element.converted_type;
    const [repeated] = children;
    if (children.length === 1 && repeated.element.repetition_type === 'REPEATED') {
      const isMap = annotation === 'MAP' || annotation === 'MAP_KEY_VALUE';
      if (isMap && repeated.children.length === 2) return this.mapOf(repeated, at);
      if (annotation === 'LIST' && isItemItself(repeated, node)) {
        return listOf(at, this.contentOf(repeated, itemOf(at)));
      }
      // A map that has only keys is a list of them.
      if (annotation === 'LIST' || (isMap && repeated.children.length === 1)) {
        return listOf(at, this.fieldOf(repeated.children[0], { ...itemOf(at), path: at.path }, '[]'));
      }
    }
    const fields = this.childrenOf(node, at);
    const shape = annotation === 'VARIANT' ? 'variant' : 'struct';
    return { ...at, shape, fields, leaves: fields.flatMap(({ leaves }) => leaves) };
  }

  private mapOf(entries: SchemaTree, at: Position): Field {
    const entry = { ...itemOf(at), path: at.path };
    const key = this.fieldOf(entries.children[0], entry, 'key');
    const value = this.fieldOf(entries.children[1], entry, 'value');
    return { ...at, shape: 'map', key, value, leaves: [...key.leaves, ...value.leaves] };
  }

  private leafOf(element: SchemaElement, at: Position): Field {
    const { path, definition: maxDefinition, repetition: maxRepetition } = at;
    const leaf = { index: this.leafCount, element, kind: kindOfLeaf(element), path, maxDefinition, maxRepetition };
    this.leafCount += 1;
    return { ...at, shape: 'leaf', leaves: [leaf] };
  }
}

function itemOf({ path, definition, repetition }: Position): Position {
  return { path: [...path, '[]'], definition: definition + 1, repetition: repetition + 1 };
}

function listOf(at: Position, item: Field): Field {
  return { ...at, shape: 'list', item, leaves: item.leaves };
}

/** In a two-level list the repeated field is the item. In a three-level list it only wraps the item. */
function isItemItself(repeated: SchemaTree, list: SchemaTree): boolean {
  if (repeated.children.length !== 1 || repeated.children[0].element.repetition_type === 'REPEATED') return true;
  return ['array', `${list.element.name}_tuple`].includes(repeated.element.name);
}

const KINDS_BY_ANNOTATION: Partial<Record<string, ValueKind>> = {
  STRING: 'string',
  UTF8: 'string',
  ENUM: 'string',
  JSON: 'string',
  UUID: 'string',
  DECIMAL: 'decimal',
  DATE: 'date',
  TIME: 'time',
  TIME_MILLIS: 'time',
  TIME_MICROS: 'time',
  TIMESTAMP: 'timestamp',
  TIMESTAMP_MILLIS: 'timestamp',
  TIMESTAMP_MICROS: 'timestamp',
  INTERVAL: 'interval',
  FLOAT16: 'float',
  GEOMETRY: 'geometry',
  GEOGRAPHY: 'geometry',
};

const KINDS_BY_STORAGE = {
  BOOLEAN: 'boolean',
  INT32: 'int',
  INT64: 'bigint',
  INT96: 'timestamp',
  FLOAT: 'float',
  DOUBLE: 'float',
  BYTE_ARRAY: 'binary',
  FIXED_LEN_BYTE_ARRAY: 'binary',
} as const;

function kindOfLeaf({ logical_type: logical, converted_type: converted, type }: SchemaElement): ValueKind {
  const annotated = KINDS_BY_ANNOTATION[logical?.type ?? ''] ?? KINDS_BY_ANNOTATION[converted ?? ''];
  return annotated ?? (logical?.type === 'NULL' ? 'null' : KINDS_BY_STORAGE[type!]);
}
