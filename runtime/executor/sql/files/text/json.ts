// Reads a range of a JSON file. A block of plain lines goes to DuckDB, less the unread values. Any other goes through the RDD
// reader's parser, and its records are rewritten in the plain form or reported with their lines.
import type { ScanOf } from '../../../../shared/file-options/plans.js';
import { jsonBlocks, parseBlock } from '../../../../shared/formats/json/blocks.js';
import type { ScanColumn, TextPart, TextSource } from '../../../../shared/sql/files/plans.js';
import { quoteText } from '../../../../shared/sql/schema/quote.js';
import { sqlOfType, TIMESTAMP, type DataType, type StructType } from '../../../../shared/sql/values/data-type.js';
import { parseType } from '../../../../shared/sql/values/parse-type.js';
import { folderValueOf, selectListOf } from '../select/select-list.js';
import { parseRecord, structRewriter } from './json-values.js';
import { warnOfMisspeltFields } from './misspelt-fields.js';
import { writeScratchFile } from './scratch-file.js';
import { columnsToRead, warnOfCutMicroseconds, type TextTask } from './text-task.js';

type JsonSource = TextSource<ScanOf<'json'>>;

/** Gives the SELECT of the part's rows. */
export function openJson(source: JsonSource, part: TextPart, textTask: TextTask): string {
  const fields = columnsToRead(source).map(({ name, type }) => ({ name, type: parseType(type) }));
  const file = writeScratchFile(plainBlocks(source, { kind: 'struct', fields }, part, textTask), textTask.db);

  // DuckDB's JSON reader ignores the session's zone and the escapes of bytes, and a cast from text does not.
  const isUtc = textTask.task.application.settings['spark.sql.session.timeZone'] === 'UTC';
  const castTypes = isUtc ? ['BLOB'] : ['BLOB', TIMESTAMP];
  const readTypes = fields.map(({ name, type }) => [name, sqlOfType(withTextFor(castTypes, type))]);
  // The reader needs a column even where rows are only counted, and text takes any value.
  if (readTypes.length === 0) readTypes.push(['\x01', 'VARCHAR']);
  const columns = readTypes.map(([name, type]) => `${quoteText(name)}: ${quoteText(type)}`).join(', ');
  const reader = `read_json(${file.sql}, columns = {${columns}}, format = 'newline_delimited', records = true,
    maximum_object_size = ${file.bufferBytes}, hive_partitioning = false)`;

  const storedValueOf = (column: ScanColumn) => {
    const value = `CAST(c${fields.findIndex(({ name }) => name === column.name)} AS ${column.type})`;
    return column.folderIndex === undefined ? value : `coalesce(${value}, ${folderValueOf(column, [part])})`;
  };
  const names = readTypes.map((_, index) => `c${index}`).join(', ');
  return `SELECT ${selectListOf(source.columns, [part], storedValueOf)} FROM ${reader} AS file(${names})`;
}

function* plainBlocks(source: JsonSource, record: StructType, part: TextPart, textTask: TextTask) {
  const { task, bad } = textTask;
  const { isInferred } = source;
  const unreadKeys = source.allColumns
    .map(({ name }) => name)
    .filter((key) => isInferred && !record.fields.some(({ name }) => name === key));
  const filter = textTask.plainFilterOf?.({ format: 'json', record, unreadKeys, allowsUnknownKeys: !isInferred });
  const rewrite = structRewriter(record, unreadKeys, '', { isInferred, onCutDigits: warnOfCutMicroseconds(task) });
  for (const block of jsonBlocks(part, source.scan.encoding, task)) {
    if (!isInferred && !textTask.hasCheckedSpelling) warnOfMisspeltFields(schemaOf(source), block, task);
    textTask.hasCheckedSpelling = true;
    const plain = block.lines && block.input.encoding === 'utf-8' ? filter?.(block.lines.bytes) : undefined;
    yield plain ?? parseBlock(block, bad, (text) => `${rewrite(parseRecord(text))}\n`).join('');
  }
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
