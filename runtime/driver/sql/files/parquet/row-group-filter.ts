// Rewrites a query's filters as conditions on the lowest and highest values of a row group. `price > 5` becomes
// `highest.price > 5`. What has no such form becomes true, so it skips nothing.
import type { RowGroupFilter } from '../../../../shared/sql/files/plans.js';
import type { Field } from '../../../../shared/sql/schema/field.js';
import { quoteName } from '../../../../shared/sql/schema/quote.js';
import type { ScanRequest } from '../../query/file-table.js';
import {
  COMPARISONS,
  MIRRORED,
  parseFilters,
  type Comparison,
  type FilterNode,
  type ParsedFilters,
} from '../../query/parsed-filters.js';
import type { FileContext } from '../listing/context.js';

const UNKNOWN = 'true';

export async function rowGroupFilterOf(
  filters: ScanRequest['filters'],
  columns: Field[],
  context: FileContext,
): Promise<RowGroupFilter | undefined> {
  if (filters.length === 0) return undefined;
  const { condition, print } = await parseFilters(filters, context);
  const rewriter = new Rewriter(columns, print);
  const sql = await rewriter.rewrite(condition);
  return rewriter.used.size > 0 ? { sql, columns: [...rewriter.used] } : undefined;
}

class Rewriter {
  readonly used = new Set<string>();

  constructor(
    private readonly columns: Field[],
    private readonly print: ParsedFilters['print'],
  ) {}

  async rewrite(expression: FilterNode): Promise<string> {
    const { type, children = [], left, right, input, lower, upper } = expression;
    const operator = COMPARISONS[type];
    if (operator && operator !== '<>' && left && right) {
      return isConstant(left) ? this.compare(right, MIRRORED[operator], left) : this.compare(left, operator, right);
    }
    switch (type) {
      case 'CONJUNCTION_AND':
        return joined('AND', children, (child) => this.rewrite(child));
      case 'CONJUNCTION_OR':
        return joined('OR', children, (child) => this.rewrite(child));
      case 'COMPARE_IN':
        return this.isAmong(children[0], children.slice(1));
      case 'COMPARE_BETWEEN':
        return `(${await this.compare(input!, '>=', lower!)} AND ${await this.compare(input!, '<=', upper!)})`;
      default:
        return UNKNOWN;
    }
  }

  private async compare(subject: FilterNode, operator: Comparison, constant: FilterNode): Promise<string> {
    const bounds = isConstant(constant) ? this.boundsOf(subject) : undefined;
    if (!bounds) return UNKNOWN;
    const { lowest, highest } = bounds;
    const value = `(${await this.print([constant])})`;
    if (operator === '=') return `(${lowest} <= ${value} AND ${highest} >= ${value})`;
    return `${operator.startsWith('<') ? lowest : highest} ${operator} ${value}`;
  }

  /** A condition for each value would take seconds to write and to bind for a list of thousands. */
  private async isAmong(subject: FilterNode, constants: FilterNode[]): Promise<string> {
    const bounds = constants.every(isConstant) ? this.boundsOf(subject) : undefined;
    if (!bounds) return UNKNOWN;
    const mayMatch = `(${bounds.lowest} <= listed AND ${bounds.highest} >= listed) IS NOT FALSE`;
    return `len(list_filter([${await this.print(constants)}], lambda listed: ${mayMatch})) > 0`;
  }

  private boundsOf(subject: FilterNode): { lowest: string; highest: string } | undefined {
    const path = subject.class === 'COLUMN_REF' ? subject.column_names! : [];
    const column = this.columns.find(({ name }) => path.length === 1 && name === path[0]);
    if (!column) return undefined;
    this.used.add(column.name);
    return { lowest: `lowest.${quoteName(column.name)}`, highest: `highest.${quoteName(column.name)}` };
  }
}

async function joined(word: string, parts: FilterNode[], rewrite: (part: FilterNode) => Promise<string>) {
  const conditions = [];
  for (const part of parts) conditions.push(await rewrite(part));
  return `(${conditions.join(` ${word} `)})`;
}

/** A collation changes the order in which the statistics were taken, so a value that has one does not count. */
function isConstant(expression: FilterNode): boolean {
  return !/"class":"(?:COLUMN_REF|SUBQUERY|COLLATE)"|"collation":"[^"]/i.test(JSON.stringify(expression));
}
