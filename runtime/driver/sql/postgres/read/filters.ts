// Rewrites a query's filters in Postgres's SQL. A condition is sent only if it is true, false and null for exactly the
// same rows there, so conditions can be negated and combined freely.
import type { Connection } from '../../../../shared/sql/postgres/connection.js';
import { emptySelect } from '../../../../shared/sql/schema/empty-select.js';
import { quoteName } from '../../../../shared/sql/schema/quote.js';
import { parseType } from '../../../../shared/sql/values/parse-type.js';
import type { ScanRequest } from '../../query/file-table.js';
import {
  COMPARISONS,
  MIRRORED,
  parseFilters,
  type Comparison,
  type ConnectionProvider,
  type FilterNode,
  type ParsedFilters,
} from '../../query/parsed-filters.js';
import { scalarValue } from '../write/values.js';
import { comparableOf, type Comparable, type ServerTraits } from './comparable.js';
import type { Source } from './source.js';
import type { SourceColumn } from './values.js';

interface PushedFilters {
  conditions: string[];
  /** Every filter is among the conditions. */
  isComplete: boolean;
}

const TRAITS = `
  SELECT current_setting('server_encoding') AS encoding,
         EXISTS (SELECT FROM pg_collation WHERE NOT collisdeterministic) AS loose`;

export async function pushedFiltersOf(
  filters: ScanRequest['filters'],
  source: Source,
  connection: Connection,
  database: ConnectionProvider,
): Promise<PushedFilters> {
  if (filters.length === 0) return { conditions: [], isComplete: true };
  const [{ encoding, loose }] = await connection.rows(TRAITS);
  const isUtc = connection.server.timeZone === 'UTC';
  const traits = { isUtf8: encoding === 'UTF8', hasLooseCollation: loose === 't', isUtc };
  const { condition, print } = await parseFilters(filters, database);
  const rewriter = new Rewriter(source, traits, print, database);
  const all = await rewriter.rewriteEach(condition.type === 'CONJUNCTION_AND' ? condition.children! : [condition]);
  return { conditions: all.filter((each) => each !== undefined), isComplete: !all.includes(undefined) };
}

/** Each method gives nothing for a condition that cannot be sent. */
class Rewriter {
  constructor(
    private readonly source: Source,
    private readonly traits: ServerTraits,
    private readonly print: ParsedFilters['print'],
    private readonly database: ConnectionProvider,
  ) {}

  async rewriteEach(nodes: FilterNode[]): Promise<(string | undefined)[]> {
    const conditions = [];
    for (const node of nodes) conditions.push(await this.rewrite(node));
    return conditions;
  }

  private async rewrite(node: FilterNode): Promise<string | undefined> {
    const { type, children = [], left, right } = node;
    const comparison = COMPARISONS[type];
    if (comparison && left && right) {
      return isConstant(left) ? this.compare(right, MIRRORED[comparison], left) : this.compare(left, comparison, right);
    }
    switch (type) {
      case 'CONJUNCTION_AND':
        return joined('AND', await this.rewriteEach(children));
      case 'CONJUNCTION_OR':
        return joined('OR', await this.rewriteEach(children));
      case 'OPERATOR_NOT':
        return negated(await this.rewrite(children[0]));
      case 'OPERATOR_IS_NULL':
        return this.isNull(children[0]);
      case 'OPERATOR_IS_NOT_NULL':
        return negated(this.isNull(children[0]));
      case 'COMPARE_IN':
        return this.isIn(children);
      case 'COMPARE_NOT_IN':
        return negated(await this.isIn(children));
      case 'COMPARE_BETWEEN': {
        const fromLower = await this.compare(node.input!, '>=', node.lower!);
        return joined('AND', [fromLower, await this.compare(node.input!, '<=', node.upper!)]);
      }
      case 'FUNCTION':
        return ['prefix', 'starts_with'].includes(node.function_name!) ? this.startsWith(node) : undefined;
      default:
        return this.isTrue(node);
    }
  }

  private isTrue(node: FilterNode): string | undefined {
    const column = this.columnOf(node);
    return column?.type === 'bool' && !column.customType ? quoteName(column.name) : undefined;
  }

  /** For a composite value, IS NULL would ask whether all its fields are null. */
  private isNull(node: FilterNode): string | undefined {
    const column = this.columnOf(node);
    return column && `${quoteName(column.name)} IS NOT DISTINCT FROM NULL`;
  }

  private async compare(subject: FilterNode, comparison: Comparison, constant: FilterNode) {
    const sides = await this.sidesOf(subject, [constant]);
    if (!sides) return undefined;
    return `${['=', '<>'].includes(comparison) ? sides.equated : sides.ordered} ${comparison} ${sides.literals[0]}`;
  }

  private async isIn([subject, ...constants]: FilterNode[]): Promise<string | undefined> {
    const sides = await this.sidesOf(subject, constants);
    return sides && `${sides.equated} IN (${sides.literals.join(', ')})`;
  }

  private async startsWith(call: FilterNode): Promise<string | undefined> {
    const [subject, prefix] = call.arguments!.map(({ expression }) => expression);
    if (!['text', 'varchar'].includes(this.columnOf(subject)?.type ?? '')) return undefined;
    const sides = await this.sidesOf(subject, [prefix]);
    return sides && `starts_with(${sides.ordered}, ${sides.literals[0]})`;
  }

  private columnOf(node: FilterNode): SourceColumn | undefined {
    const path = node.class === 'COLUMN_REF' ? node.column_names! : [];
    return this.source.columns.find(({ name }) => path.length === 1 && name === path[0]);
  }

  /** DuckDB works out the type of the comparison and the constants' values, so none of its SQL is read here. */
  private async sidesOf(subject: FilterNode, constants: FilterNode[]): Promise<Sides | undefined> {
    const column = this.columnOf(subject.class === 'CAST' && !subject.try_cast ? subject.child! : subject);
    if (!column || hasCollation(subject) || !constants.every(isConstant)) return undefined;
    const [subjectSql, constantsSql] = [await this.print([subject]), await this.print(constants)];
    const types = `typeof(${subjectSql}), typeof([${subjectSql}, ${constantsSql}][1])`;
    const rowOfNulls = `(SELECT 1) LEFT JOIN (${emptySelect(this.source.fields)}) ON true`;
    const [[comparedAs, commonType]] = await this.rowsOf(`SELECT ${types} FROM ${rowOfNulls}`);
    const comparable = comparedAs === commonType ? comparableOf(column, String(comparedAs), this.traits) : undefined;
    if (!comparable) return undefined;
    const text = scalarValue('value', parseType(String(comparedAs)));
    const values = `unnest(CAST([${constantsSql}] AS ${comparedAs}[])) AS constants(value)`;
    const rows = await this.rowsOf(`SELECT hex(${text}) FROM ${values}`);
    // The text comes as bytes, because DuckDB's library drops a U+FEFF at the start of a string.
    const literals = rows.map(([hex]) =>
      hex === null ? 'NULL' : comparable.literal(Buffer.from(String(hex), 'hex').toString()),
    );
    return literals.every((literal) => literal !== undefined) ? { ...comparable, literals } : undefined;
  }

  private rowsOf(sql: string): Promise<unknown[][]> {
    return this.database.withConnection(async (connection) => (await connection.runAndReadAll(sql)).getRows());
  }
}

interface Sides extends Comparable {
  literals: string[];
}

function joined(word: string, conditions: (string | undefined)[]): string | undefined {
  return conditions.includes(undefined) ? undefined : `(${conditions.join(` ${word} `)})`;
}

function negated(condition: string | undefined): string | undefined {
  return condition && `NOT (${condition})`;
}

/** A call such as `now()` could give a task another value than it gives the driver. */
function isConstant(node: FilterNode): boolean {
  if (node.class === 'CAST') return !hasCollation(node) && isConstant(node.child!);
  return node.class === 'CONSTANT';
}

function hasCollation(node: FilterNode): boolean {
  return /"collation":"[^"]/i.test(JSON.stringify(node));
}
