import type { Connection } from '../../../../shared/sql/postgres/connection.js';

export interface PostgresColumn {
  name: string;
  /**
   * This is the type of the values or, in an array, of the items, as `pg_type` names it: `int4` or `timestamptz`. A
   * domain has its base type. Any enum is `enum`, and any other type that is not built in is `other`.
   */
  type: string;
  /** This encodes the precision and scale of a `numeric`. It is -1 if the type has none. */
  modifier: number;
  /** An array was declared with this many dimensions. Any other column has 0. */
  dimensions: number;
}

const TYPES = `
  SELECT CASE WHEN scalar.typtype = 'e' THEN 'enum'
              WHEN scalar.typnamespace = 'pg_catalog'::regnamespace THEN scalar.typname
              ELSE 'other' END AS type,
         CASE WHEN item.oid IS NULL THEN 0 ELSE greatest(1, attndims) END AS dimensions
  FROM unnest($1::oid[], $2::oid[], $3::int[]) WITH ORDINALITY AS field(type, relation, number, place)
  JOIN pg_type AS whole ON whole.oid = field.type
  LEFT JOIN pg_type AS item ON item.oid = whole.typelem AND item.typarray = whole.oid
  JOIN pg_type AS scalar ON scalar.oid = coalesce(nullif(item.typbasetype, 0), item.oid, whole.oid)
  LEFT JOIN pg_attribute ON attrelid = field.relation AND attnum = field.number
  ORDER BY place`;

/** Gives the columns of what follows FROM. Until the transaction ends, no one can change the tables that it reads. */
export async function columnsOf(connection: Connection, from: string): Promise<PostgresColumn[]> {
  const { fields } = await connection.query(`SELECT * FROM ${from} LIMIT 0`);
  const ids = (['dataTypeID', 'tableID', 'columnID'] as const).map((id) => fields.map((field) => field[id]));
  const types = await connection.rows(TYPES, ids);
  return fields.map(({ name, dataTypeModifier }, index) => ({
    name,
    type: types[index].type,
    modifier: dataTypeModifier,
    dimensions: Number(types[index].dimensions),
  }));
}
