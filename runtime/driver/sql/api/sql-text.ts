// Makes the plan of `spark.sql`: binds the values, and does what the statement asks.
import { literalOf } from '../../../shared/sql/values/literal.js';
import { isRecord } from '../../../shared/sql/values/records.js';
import { nameOfType } from '../../../shared/sql/values/type-names.js';
import { check } from '../../arguments.js';
import { Column } from '../columns/column.js';
import { Table } from '../query/table.js';
import { relationOfText, relationOfTextRows } from '../relations/from-text.js';
import { resultOf, type Relation } from '../relations/relation.js';
import type { View } from '../text/context.js';
import { fillParameters } from '../text/parameters.js';
import { queryOf } from '../text/source.js';
import { Plan, type Session } from './plan.js';

/** This SQL has its values in it, and the DataFrames among them are views under names of Brazier's own. */
interface BoundSql {
  text: string;
  /** This is the text as the user gave it, with no value in it. */
  typed: string;
  views: Map<string, View>;
}

/** Gives the plan of a value if it is a DataFrame. */
type PlanOfValue = (value: unknown) => Plan | undefined;

function isTemplate(text: unknown): text is TemplateStringsArray {
  return Array.isArray(text) && 'raw' in text;
}

export function bindValues(given: unknown, rest: unknown[], planOfValue: PlanOfValue): BoundSql {
  check(typeof given === 'string' || isTemplate(given), 'What spark.sql takes', 'a string or a template', given);
  // The raw text keeps a backslash as it is typed, as in a file of SQL.
  const text = isTemplate(given)
    ? given.raw.reduce((joined, piece, index) => `${joined} $${index} ${piece}`)
    : (given as string);
  const values = isTemplate(given) ? rest : (rest[0] ?? {});
  check(Array.isArray(values) || isRecord(values), 'The values', 'an object or an array', values);
  const entries = Array.isArray(values)
    ? values.map((value, index) => [String(index + 1), value])
    : Object.entries(values as object);
  const views = new Map<string, View>();
  const sqlOf = (name: string, value: unknown) => {
    check(
      value !== undefined && !(value instanceof Column),
      `The value $${name}`,
      'a constant, null or a DataFrame',
      value,
    );
    const plan = planOfValue(value);
    if (!plan) return literalOf(value);
    const viewName = `brazier_argument_${views.size}`;
    views.set(viewName, () => plan.view());
    return viewName;
  };
  const sqlByName = new Map(entries.map(([name, value]) => [name, sqlOf(name, value)]));
  return { text: fillParameters(text, sqlByName, Array.isArray(values)), typed: text, views };
}

/** Makes the plan of a statement that gives rows. */
export function planOfQuery(
  session: Session,
  kind: 'query' | 'describe' | 'explain',
  query: string,
  { views, typed }: BoundSql,
): Plan {
  const plan: Plan = new Plan(session, 'sql', async (context) => {
    const allViews = [...context.catalog.views, ...views].map(([name, view]) => [name, asInputOf(plan, view)] as const);
    const catalog = { ...context.catalog, views: new Map(allViews) };
    const relation = await relationOfText(query, { ...context, catalog });
    for (const table of tablesNamedIn(relation)) table.madeBy ??= plan.call;
    if (kind === 'query') return relation;
    if (kind === 'explain') {
      return relationOfTextRows(['plan'], [[await context.engine.explain(queryOf(resultOf(relation)))]]);
    }
    const rows = relation.columns.map(({ name, type }) => [name, nameOfType(type)]);
    return relationOfTextRows(['column_name', 'column_type'], rows);
  });
  plan.call.sql = typed;
  return plan;
}

/** Only the views that the text reads lead to the query. */
function asInputOf({ call }: Plan, view: View): View {
  return async () => {
    const read = await view();
    if (!call.inputs.includes(read.call)) call.inputs.push(read.call);
    return read;
  };
}

function tablesNamedIn({ origin: { input } }: Relation): Table[] {
  return input instanceof Table ? [input] : input.inputs.filter((each) => each instanceof Table);
}

/** Makes the plan of a list of views. A statement that gives nothing gives an empty one. */
export function planOfViewNames(session: Session, names: string[]): Plan {
  const rows = names.map((name) => [name]);
  return new Plan(session, 'sql', () => relationOfTextRows(['name'], rows));
}
