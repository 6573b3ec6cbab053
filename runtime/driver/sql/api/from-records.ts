// Makes DataFrames of records: those that the driver holds, and those of an RDD.
import { formatSite } from '../../../shared/closure/call-site.js';
import type { Field } from '../../../shared/sql/schema/field.js';
import type { StructType } from '../../../shared/sql/values/data-type.js';
import { NO_DIGITS, widenDigits, type ValuePath } from '../../../shared/sql/values/digits.js';
import { inferStruct, mergeStructs, NO_FIELDS, settleType } from '../../../shared/sql/values/infer-type.js';
import { parseType } from '../../../shared/sql/values/parse-type.js';
import { digitsOfPartition, typeOfPartition } from '../../../shared/sql/values/partition-type.js';
import { columnsOfRecords, recordsOfColumns } from '../../../shared/sql/values/records.js';
import { fieldsOfStruct, structOf, type Schema } from '../../../shared/sql/values/type-names.js';
import { checkColumns, duckDbTypeOf } from '../../../shared/sql/values/write-chunk.js';
import { RDD } from '../../api/rdd.js';
import { SparkContext } from '../../api/spark-context.js';
import { check } from '../../arguments.js';
import type { Recipe } from '../../engine/recipe.js';
import type { Derivation } from '../query/table.js';
import { isOrdered, orderedByPosition } from '../relations/positions.js';
import { relationOfFields } from '../relations/relation.js';
import { withKeptTypes } from './kept-types.js';
import { Plan, type Session } from './plan.js';
import { withRestoredTypes } from './restored-types.js';

/** A list of names gives the names of rows that are arrays, and leaves their types to be inferred. */
export type SchemaOrNames = Schema | string | readonly string[];

function isNames(schema: SchemaOrNames | undefined): schema is readonly string[] {
  return Array.isArray(schema);
}

/** The records are checked and copied now. */
export function planOfRecords(
  session: Session,
  context: SparkContext,
  given: Iterable<unknown>,
  schema?: SchemaOrNames,
): Plan {
  check(
    typeof given === 'object' && Symbol.iterator in Object(given),
    'What createDataFrame takes',
    'an array or an RDD',
    given,
  );
  const all = [...given];
  const records = isNames(schema) ? recordsOfColumns(columnsOfRecords(all, schema), schema) : all;
  const inferred = schema === undefined || isNames(schema);
  const fields = fieldsOfStruct(inferred ? inOrderOf(inferStruct(records), schema) : structOf(schema));
  const names = fields.map((field) => field.name);
  const types = fields.map((field) => duckDbTypeOf(field.type));
  const columns = columnsOfRecords(records, names);
  checkColumns(types, columns, names);
  const { recipe } = context.parallelize(recordsOfColumns(columns, names));
  const table = session.engine.tableOfRecords(recipe, fields, records.length);
  return new Plan(session, 'createDataFrame', () => relationOfFields(table, fields));
}

/** An object puts a key such as `2031` first, wherever it was written. */
function inOrderOf(struct: StructType, names?: readonly string[]): StructType {
  if (!names) return struct;
  return { ...struct, fields: struct.fields.toSorted((a, b) => names.indexOf(a.name) - names.indexOf(b.name)) };
}

/** These are the rows of a DataFrame, from which an RDD was made by steps that work on each partition alone. */
interface RowSource {
  plan: Plan;
  rows: Recipe;
}

function derivationOf(recipe: Recipe, fields: Field[], { plan, rows }: RowSource): Derivation {
  const { engine } = plan.session;
  return {
    query: () => plan.query(),
    remake(query) {
      const otherRows = engine.toRecipe(async () => query, { operator: rows.operator, site: rows.site });
      return engine.tableOfRecords(recipe.copyOnto(rows, otherRows), fields);
    },
  };
}

const AMBIGUITIES = {
  decimal: 'is a string, so it sorts as text and adds as a double. If it holds decimals, give a schema.',
  date: "is a timestamp at midnight UTC, which in the session's zone may be another day. If it holds dates, give a schema.",
};

export function planOfRdd(
  session: Session,
  operator: string,
  rdd: RDD<unknown>,
  schema?: SchemaOrNames,
  source?: RowSource,
): Plan {
  const relationOf = async ({ recipe }: RDD<unknown>, struct: StructType) => {
    const fields = fieldsOfStruct(struct);
    const table = session.engine.tableOfRecords(recipe, fields);
    table.derivation = source && derivationOf(recipe, fields, source);
    const relation = relationOfFields(table, fields);
    return source && isOrdered(await source.plan.relation()) ? orderedByPosition(relation) : relation;
  };
  if (schema !== undefined && !isNames(schema)) {
    const struct = structOf(schema);
    // A type that no JavaScript value can fill is refused now.
    duckDbTypeOf(struct);
    return new Plan(session, operator, () => relationOf(rdd, struct));
  }
  // Finding the types reads every record. They are kept, so that the functions that made them are not called again.
  const kept = rdd.map((record) => record).persist('DISK_ONLY');
  const types = kept.mapPartitions((records) => typeOfPartition(records, schema));
  const { engine } = rdd.recipe;
  const site = engine.callSite();
  return new Plan(session, operator, async () => {
    const found = await engine.asOperator(operator, () => types.collect(), site);
    const merged = found.reduce((a, b) => mergeStructs(a, b), NO_FIELDS);
    const fields = (kept.recipe.tableFields ?? []).map(({ name, type }) => ({ name, type: parseType(type) }));
    const inferred = inOrderOf(settleType(withRestoredTypes(merged, { kind: 'struct', fields })), schema);
    const timeZone = engine.settings['spark.sql.session.timeZone'];
    const { struct, ambiguous } = await withKeptTypes(inferred, kept.recipe.tableFields ?? [], timeZone, (paths) =>
      engine.asOperator(operator, () => measureDigits(kept, paths, schema), site),
    );
    for (const { name, mayBe } of ambiguous) {
      engine.driver.log.warn(`In ${operator} at ${formatSite(site)}: The column ${name} ${AMBIGUITIES[mayBe]}`);
    }
    return relationOf(kept, struct);
  });
}

async function measureDigits(records: RDD<unknown>, paths: ValuePath[], names?: readonly string[]) {
  const found = await records.mapPartitions((partition) => digitsOfPartition(partition, paths, names)).collect();
  return paths.map((_, index) => found.map((digits) => digits[index]).reduce(widenDigits, NO_DIGITS));
}
