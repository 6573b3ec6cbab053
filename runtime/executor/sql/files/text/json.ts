// Reads a range of a JSON file. As long as its lines are uniform, their values go to DuckDB as Parquet. After that, a
// block of plain lines goes to DuckDB less the unread values. Any other goes through the RDD reader's parser, and its records are
// rewritten in the plain form or reported with their lines.
import type { ScanOf } from '../../../../shared/file-options/plans.js';
import { jsonBlocks, parseBlock } from '../../../../shared/formats/json/blocks.js';
import type { ScanColumn, TextPart, TextSource } from '../../../../shared/sql/files/plans.js';
import { quoteText } from '../../../../shared/sql/schema/quote.js';
import { sqlOfType, TIMESTAMP, type DataType, type StructType } from '../../../../shared/sql/values/data-type.js';
import { parseType } from '../../../../shared/sql/values/parse-type.js';
import type { PlainJson } from '../plain/json.js';
import type { ParquetCopy } from '../plain/parquet-copy.js';
import { folderValueOf, selectListOf, unionOf } from '../select/select-list.js';
import { parseRecord, structRewriter } from './json-values.js';
import { warnOfMisspeltFields } from './misspelt-fields.js';
import { ScratchFile } from './scratch-file.js';
import { columnsToRead, warnOfCutMicroseconds, type TextTask } from './text-task.js';

type JsonSource = TextSource<ScanOf<'json'>>;
type Fields = StructType['fields'];

/** The lines of a range are in these two files, those of `uniform` first. */
interface Copies {
  uniform?: { file: ParquetCopy; fields: Fields };
  others?: ScratchFile;
}

/** Gives the SELECT of the part's rows. */
export function openJson(source: JsonSource, part: TextPart, textTask: TextTask): string {
  const fields = columnsToRead(source).map(({ name, type }) => ({ name, type: parseType(type) }));
  const { uniform, others } = copyLines(source, { kind: 'struct', fields }, part, textTask);
  const selects = [];
  if (uniform) selects.push(selectFrom(uniform.file.sql, uniform.fields, source, part));
  if (others) selects.push(selectFrom(jsonReaderOf(others, fields, textTask), fields, source, part));
  return unionOf(selects, source.columns);
}

function copyLines(source: JsonSource, record: StructType, part: TextPart, textTask: TextTask): Copies {
  const { task, bad, db } = textTask;
  const { isInferred } = source;
  const unreadKeys = source.allColumns
    .map(({ name }) => name)
    .filter((key) => isInferred && !record.fields.some(({ name }) => name === key));
  const form: PlainJson = { format: 'json', record, unreadKeys, allowsUnknownKeys: !isInferred };
  const filter = textTask.plainFilterOf?.(form);
  const rewrite = structRewriter(record, unreadKeys, '', { isInferred, onCutDigits: warnOfCutMicroseconds(task) });
  const copies: Copies = {};
  try {
    for (const block of jsonBlocks(part, source.scan.encoding, task)) {
      if (!isInferred && !textTask.hasCheckedSpelling) warnOfMisspeltFields(schemaOf(source), block, task);
      textTask.hasCheckedSpelling = true;
      const lines = block.input.encoding === 'utf-8' ? block.lines?.bytes : undefined;
      if (lines && !copies.others) {
        copies.uniform ??= startUniformCopy(form, lines, textTask);
        if (copies.uniform?.file.add(lines)) continue;
      }
      const plain = lines && filter?.(lines);
      copies.others ??= new ScratchFile(db);
      copies.others.write(plain ?? parseBlock(block, bad, (text) => `${rewrite(parseRecord(text))}\n`).join(''));
    }
  } finally {
    copies.uniform?.file.close();
    copies.others?.close();
  }
  return copies;
}

function startUniformCopy(form: PlainJson, firstLines: Buffer, { uniformJsonOf, db }: TextTask): Copies['uniform'] {
  const model = uniformJsonOf?.(form, firstLines);
  return model && { file: model.copyTo(db.scratchPath()), fields: model.fields };
}

/** The reader has a column for each of `fields`, in their order. */
function selectFrom(reader: string, fields: Fields, source: JsonSource, part: TextPart): string {
  const storedValueOf = (column: ScanColumn) => {
    const index = fields.findIndex(({ name }) => name === column.name);
    if (index < 0) return undefined;
    const value = `CAST(c${index} AS ${column.type})`;
    return column.folderIndex === undefined ? value : `coalesce(${value}, ${folderValueOf(column, [part])})`;
  };
  const names = fields.map((_, index) => `c${index}`).join(', ') || 'c0';
  return `SELECT ${selectListOf(source.columns, [part], storedValueOf)} FROM ${reader} AS file(${names})`;
}

function jsonReaderOf(file: ScratchFile, fields: Fields, { task }: TextTask): string {
  // DuckDB's JSON reader ignores the session's zone and the escapes of bytes, and a cast from text does not.
  const isUtc = task.application.settings['spark.sql.session.timeZone'] === 'UTC';
  const castTypes = isUtc ? ['BLOB'] : ['BLOB', TIMESTAMP];
  const readTypes = fields.map(({ name, type }) => [name, sqlOfType(withTextFor(castTypes, type))]);
  // The reader needs a column even where rows are only counted, and text takes any value.
  if (readTypes.length === 0) readTypes.push(['\x01', 'VARCHAR']);
  const columns = readTypes.map(([name, type]) => `${quoteText(name)}: ${quoteText(type)}`).join(', ');
  return `read_json(${file.sql}, columns = {${columns}}, format = 'newline_delimited', records = true,
    maximum_object_size = ${file.bufferBytes}, hive_partitioning = false)`;
}

function schemaOf({ allColumns }: JsonSource): StructType {
  const stored = allColumns.filter(({ folderIndex }) => folderIndex === undefined);
  return { kind: 'struct', fields: stored.map(({ name, type }) => ({ name, type: parseType(type) })) };
}

function withTextFor(castTypes: string[], type: DataType): DataType {
  switch (type.kind) {
    case 'list':
      return { ...type, item: withTextFor(castTypes, type.item) };
    case 'map':
      return { ...type, value: withTextFor(castTypes, type.value) };
    case 'struct':
      return { ...type, fields: type.fields.map((field) => ({ ...field, type: withTextFor(castTypes, field.type) })) };
    default:
      return castTypes.includes(sqlOfType(type)) ? { kind: 'simple', sql: 'VARCHAR' } : type;
  }
}
