// Makes random queries whose result is the same however their rows are ordered or shared among tasks.
import { seededRandom } from '../../support/random.js';
import { TABLES } from './tables.js';

const AGGREGATES = {
  int: ['sum(#)::BIGINT', 'min(#)', 'max(#)', 'count(#)', 'count(DISTINCT #)', 'bit_xor(#)', 'quantile_disc(#, 0.5)'],
  decimal: ['sum(#)', 'max(#)', 'sum(DISTINCT #)'],
  double: ['min(#)', 'max(#)'],
  text: ['min(#)', 'max(#)', "string_agg(#, ',' ORDER BY #)", 'arg_max(#, #)'],
  date: ['min(#)', 'max(#)'],
};
/** The last digits of these depend on the order of their rows. */
const STATISTICS = ['avg(#)', 'stddev_samp(#)', 'var_pop(#)', 'median(#)', 'covar_pop(#, #)'];
const EXPRESSIONS = {
  int: ['# % 3', '# + 1', 'coalesce(#, 0)', 'nullif(#, 1)', '#::BIGINT', 'CASE WHEN # > 2 THEN 7 ELSE # END'],
  decimal: ['-#', 'round(#)', '#::DECIMAL(38, 4)'],
  double: ['-#', 'floor(#)'],
  text: ['upper(#)', 'left(#, 1)', "coalesce(#, '')"],
  date: ['# + 1', "date_trunc('month', #)::DATE"],
};
const CONSTANTS = { int: '2', decimal: '1.50', double: '0.5', text: "'b'", date: "DATE '2031-02-01'" };
const JOINS = ['JOIN', 'JOIN', 'LEFT JOIN', 'RIGHT JOIN', 'FULL JOIN', 'SEMI JOIN', 'ANTI JOIN'];
const SET_OPERATORS = ['UNION ALL', 'UNION', 'INTERSECT', 'INTERSECT ALL', 'EXCEPT', 'EXCEPT ALL'];
const MAX_COLUMNS = 5;

/** Gives the SQL, and whether the order of its rows counts. */
export function randomQuery(seed) {
  const writer = new QueryWriter(seed);
  const { sql, columns } = writer.relation(1 + writer.below(3));
  const isOrdered = writer.chance(0.3);
  return { sql: isOrdered ? `SELECT * FROM (${sql}) ORDER BY ${writer.totalOrder(columns)}` : sql, isOrdered };
}

const names = (columns) => columns.map(({ name }) => name).join(', ');

class QueryWriter {
  nameCount = 0;

  constructor(seed) {
    this.below = seededRandom(seed);
  }

  chance(probability) {
    return this.below(100) < 100 * probability;
  }

  pick(items) {
    return items[this.below(items.length)];
  }

  /** Gives up to `most` of the items, and at least one, in a random order. */
  some(items, most) {
    const shuffled = items.map((item) => ({ item, place: this.below(1000) })).sort((a, b) => a.place - b.place);
    return shuffled.slice(0, 1 + this.below(most)).map(({ item }) => item);
  }

  newName() {
    this.nameCount += 1;
    return `x${this.nameCount}`;
  }

  /** Gives every item a new name, so that any two relations can be joined. */
  select(items, rest, prefix = '') {
    const columns = items.map(({ type }) => ({ name: this.newName(), type }));
    const list = items.map((item, index) => `${item.sql ?? item.name} AS ${columns[index].name}`);
    return { sql: `SELECT ${prefix}${list.join(', ')} ${rest}`, columns };
  }

  relation(depth) {
    if (depth === 0) return this.table();
    const operator = this.pick([
      ...[this.filter, this.project, this.aggregate, this.aggregate, this.join, this.join, this.join, this.subquery],
      ...[this.window, this.distinct, this.setOperation, this.top, this.usedTwice, this.unnest, this.asOf],
    ]);
    return operator.call(this, this.relation(depth - 1), depth - 1);
  }

  table() {
    const [name, { columns }] = this.pick(
      Object.entries(TABLES).filter(([, table]) => table.rows > 0 || this.chance(0.2)),
    );
    return this.select([columns[0], ...this.some(columns.slice(1), 3)], `FROM ${name}`);
  }

  expression({ name, type }) {
    return { sql: this.chance(0.7) ? name : `(${this.pick(EXPRESSIONS[type]).replaceAll('#', name)})`, type };
  }

  condition(columns) {
    const { sql, type } = this.expression(this.pick(columns));
    const test = this.pick([`< ${CONSTANTS[type]}`, `>= ${CONSTANTS[type]}`, `<> ${CONSTANTS[type]}`, 'IS NOT NULL']);
    return this.chance(0.2) ? `(${sql} ${test} OR ${this.pick(columns).name} IS NULL)` : `${sql} ${test}`;
  }

  /** Gives expressions of one type from the two sides. */
  comparable(left, right) {
    const pairs = left.flatMap((a) => right.filter((b) => a.type === b.type).map((b) => [a, b]));
    if (pairs.length === 0) return [left, right].map((side) => `${lengthOf(this.pick(side))} % 2`);
    return this.pick(pairs).map((column) => this.expression(column).sql);
  }

  joinCondition(left, right) {
    const comparison = () => this.pick(['=', '=', '=', '=', 'IS NOT DISTINCT FROM', '<']);
    const conjunct = () => this.comparable(left, right).join(` ${comparison()} `);
    if (this.chance(0.6)) return conjunct();
    return `${conjunct()} AND ${this.chance(0.5) ? conjunct() : this.condition([...left, ...right])}`;
  }

  totalOrder(columns) {
    const direction = () => `${this.pick(['ASC', 'DESC'])} NULLS ${this.pick(['FIRST', 'LAST'])}`;
    return columns.map(({ name }) => `${name} ${direction()}`).join(', ');
  }

  aggregateCall(columns) {
    const { name, type } = this.pick(columns);
    const filter = this.chance(0.15) ? ` FILTER (WHERE ${this.condition(columns)})` : '';
    if (this.chance(0.2)) return { sql: `count(*)${filter}`, type: 'int' };
    if (['int', 'decimal'].includes(type) && this.chance(0.3)) {
      const call = this.pick(STATISTICS).replaceAll('#', name);
      return { sql: `(${call}${filter} + 0.0000123)::DECIMAL(30, 3)`, type: 'decimal' };
    }
    const [call, cast] = this.pick(AGGREGATES[type]).replaceAll('#', name).split('::');
    return { sql: `${call}${filter}${cast ? `::${cast}` : ''}`, type };
  }

  filter({ sql, columns }) {
    return this.select(columns, `FROM (${sql}) WHERE ${this.condition(columns)}`);
  }

  project({ sql, columns }) {
    const items = this.some([...columns, ...columns], MAX_COLUMNS).map((column) => this.expression(column));
    return this.select(items, `FROM (${sql})`);
  }

  aggregate({ sql, columns }) {
    const calls = Array.from({ length: 1 + this.below(3) }, () => this.aggregateCall(columns));
    if (this.chance(0.2)) return this.select(calls, `FROM (${sql})`);
    const keys = this.some(columns, 2);
    if (this.chance(0.25)) {
      const grouping = this.chance(0.5) ? [{ sql: `grouping(${keys[0].name})`, type: 'int' }] : [];
      const sets = `${this.pick(['ROLLUP', 'CUBE'])} (${names(keys)})`;
      return this.select([...keys, ...calls, ...grouping], `FROM (${sql}) GROUP BY ${sets}`);
    }
    const having = this.chance(0.2) ? ' HAVING count(*) > 1' : '';
    return this.select([...keys.map((key) => this.expression(key)), ...calls], `FROM (${sql}) GROUP BY ALL${having}`);
  }

  join(left, depth) {
    const right = this.relation(this.below(depth + 1));
    const kind = this.pick(JOINS);
    const visible = /SEMI|ANTI/.test(kind) ? left.columns : [...left.columns, ...right.columns];
    const condition = this.joinCondition(left.columns, right.columns);
    return this.select(this.some(visible, MAX_COLUMNS), `FROM (${left.sql}) ${kind} (${right.sql}) ON ${condition}`);
  }

  subquery(outer, depth) {
    const inner = this.relation(this.below(depth + 1));
    const correlation = `WHERE ${this.joinCondition(outer.columns, inner.columns)}`;
    const from = `FROM (${inner.sql}) ${this.chance(0.5) ? correlation : ''}`;
    if (this.chance(0.3)) {
      const { sql, type } = this.aggregateCall(inner.columns);
      return this.select([...outer.columns, { sql: `(SELECT ${sql} ${from})`, type }], `FROM (${outer.sql})`);
    }
    const [value, candidate] = this.comparable(outer.columns, inner.columns);
    const test = this.pick([
      ...['IN', 'NOT IN', '> ANY', '<= ALL'].map((operator) => `${value} ${operator} (SELECT ${candidate} ${from})`),
      ...['EXISTS', 'NOT EXISTS'].map((operator) => `${operator} (FROM (${inner.sql}) ${correlation})`),
    ]);
    if (this.chance(0.6)) return this.select(outer.columns, `FROM (${outer.sql}) WHERE ${test}`);
    return this.select([...outer.columns, { sql: `(${test})::INTEGER`, type: 'int' }], `FROM (${outer.sql})`);
  }

  window({ sql, columns }) {
    const partition = () => (this.chance(0.85) ? `PARTITION BY ${this.expression(this.pick(columns)).sql}` : '');
    const { name, type } = this.pick(columns);
    const byAll = `ORDER BY ${this.totalOrder(columns)}`;
    // Rows that tie are equal, so only one function may tell them apart.
    const positional = this.pick([
      { sql: `row_number() OVER (${partition()} ${byAll})`, type: 'int' },
      { sql: `lag(${name}) OVER (${partition()} ${byAll})`, type },
      { sql: `max(${name}) OVER (${partition()} ${byAll} ROWS BETWEEN 1 PRECEDING AND 1 FOLLOWING)`, type },
    ]);
    const others = [
      { sql: `rank() OVER (${partition()} ORDER BY ${name})`, type: 'int' },
      { sql: `count(*) OVER (${partition()})`, type: 'int' },
    ];
    return this.select([...columns, ...this.some([positional, ...others], 2)], `FROM (${sql})`);
  }

  distinct({ sql, columns }) {
    if (this.chance(0.6)) return this.select(this.some(columns, 3), `FROM (${sql})`, 'DISTINCT ');
    const on = `DISTINCT ON (${this.pick(columns).name}) `;
    return this.select(columns, `FROM (${sql}) ORDER BY ${this.totalOrder(columns)}`, on);
  }

  setOperation(left, depth) {
    const right = this.relation(this.below(depth + 1));
    const pairs = left.columns.flatMap((a) => right.columns.filter((b) => a.type === b.type).map((b) => [a, b]));
    if (pairs.length === 0) return left;
    const chosen = this.some(pairs, 2);
    const [first, second] = [left, right].map(({ sql }, side) => {
      const items = chosen.map((pair) => pair[side]);
      return this.select(items, `FROM (${sql})`);
    });
    return { sql: `(${first.sql}) ${this.pick(SET_OPERATORS)} (${second.sql})`, columns: first.columns };
  }

  top({ sql, columns }) {
    const limit = this.pick(['LIMIT 3', 'LIMIT 8 OFFSET 2', 'OFFSET 4', 'LIMIT 1000000']);
    return this.select(columns, `FROM (${sql}) ORDER BY ${this.totalOrder(columns)} ${limit}`);
  }

  usedTwice({ sql, columns }) {
    const name = this.newName();
    const [left, right] = [0, 1].map(() => this.select(columns, `FROM ${name}`));
    const from = `FROM (${left.sql}) LEFT JOIN (${right.sql}) ON ${this.joinCondition(left.columns, right.columns)}`;
    const joined = this.select(this.some([...left.columns, ...right.columns], MAX_COLUMNS), from);
    return { sql: `WITH ${name} AS (${sql}) ${joined.sql}`, columns: joined.columns };
  }

  unnest({ sql, columns }) {
    const list = `range(${lengthOf(this.pick(columns))} % 3)`;
    if (this.chance(0.5)) return this.select([...columns, { sql: `unnest(${list})`, type: 'int' }], `FROM (${sql})`);
    const item = { name: this.newName(), type: 'int' };
    return this.select([...columns, item], `FROM (${sql}), unnest(${list}) AS ${this.newName()}(${item.name})`);
  }

  asOf(left) {
    const number = left.columns.find(({ type }) => type === 'int');
    if (!number) return left;
    const columns = [
      { name: 'k', type: 'int' },
      { name: 's', type: 'text' },
    ];
    const right = this.select(columns, 'FROM skewed', 'DISTINCT ');
    const [k, s] = right.columns;
    const [own] = this.comparable(left.columns, [s]);
    const condition = `${own}::TEXT = ${s.name} AND ${number.name} >= ${k.name}`;
    const join = `ASOF ${this.pick(['', 'LEFT'])} JOIN (${right.sql}) ON ${condition}`;
    return this.select([...left.columns, k], `FROM (${left.sql}) ${join}`);
  }
}

/** The sign does not count, since DuckDB lets zero or minus zero stand for both, whichever it meets first. */
function lengthOf({ name }) {
  return `length(ltrim(${name}::TEXT, '-'))`;
}
