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
        return joined('OR', children.slice(1), (value) => this.compare(children[0], '=', value));
      case 'COMPARE_BETWEEN':
        return `(${await this.compare(input!, '>=', lower!)} AND ${await this.compare(input!, '<=', upper!)})`;
      default:
        return UNKNOWN;
    }
  }

  private async compare(subject: FilterNode, operator: Comparison, constant: FilterNode): Promise<string> {
    const path = subject.class === 'COLUMN_REF' ? subject.column_names! : [];
    const column = this.columns.find(({ name }) => path.length === 1 && name === path[0]);
    if (!column || !isConstant(constant)) return UNKNOWN;
    this.used.add(column.name);
    const [lowest, highest] = [`lowest.${quoteName(column.name)}`, `highest.${quoteName(column.name)}`];
    const value = `(${await this.print([constant])})`;
    if (operator === '=') return `(${lowest} <= ${value} AND ${highest} >= ${value})`;
    return `${operator.startsWith('<') ? lowest : highest} ${operator} ${value}`;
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
