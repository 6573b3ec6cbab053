// Runs queries on Brazier or on DuckDB alone, and prints each one's seconds and rows as a line of JSON.
// Its one argument is the JSON of { engine, tables, queries, warmUps, runs, master, conf }.
const { engine, tables, queries, warmUps, runs, master, conf } = JSON.parse(process.argv[2]);

async function startBrazier() {
  const { SparkSession } = await import('brazier/sql');
  const spark = await SparkSession.create({ appName: 'sql', master, conf });
  for (const { name, format, path, schema } of tables) {
    spark.read[format](path, schema && { schema }).createOrReplaceTempView(name);
  }
  async function rowsOf(sql) {
    const frame = spark.sql(sql);
    const columns = await frame.columns();
    const rows = await frame.collect();
    return rows.map((row) => columns.map((name) => row[name]));
  }
  return { rowsOf, stop: () => spark.stop() };
}

async function startDuckDb() {
  const { DuckDBInstance } = await import('@duckdb/node-api');
  const instance = await DuckDBInstance.create(':memory:', { threads: '2' });
  const connection = await instance.connect();
  for (const table of tables) await connection.run(`create view ${table.name} as from ${readerOf(table)}`);
  async function rowsOf(sql) {
    const result = await connection.runAndReadAll(sql);
    return result.getRowsJS();
  }
  return { rowsOf, stop: () => connection.closeSync() };
}

function readerOf({ format, path, schema }) {
  const quoted = path.replaceAll("'", "''");
  if (format === 'parquet') return `read_parquet('${quoted}/*.parquet')`;
  const columns = Object.entries(schema).map(([name, type]) => `${name}: '${type}'`);
  return `read_${format}('${quoted}', columns = {${columns}})`;
}

/** JSON has no bigint, and would turn the other two into null. */
function printable(_key, value) {
  return typeof value === 'bigint' || value === undefined || Number.isNaN(value) ? String(value) : value;
}

async function measure(rowsOf, sql) {
  for (let run = 0; run < warmUps; run++) await rowsOf(sql);
  const times = [];
  let rows;
  for (let run = 0; run < runs; run++) {
    const began = performance.now();
    rows = await rowsOf(sql);
    times.push((performance.now() - began) / 1000);
  }
  return { times, rows };
}

const { rowsOf, stop } = engine === 'brazier' ? await startBrazier() : await startDuckDb();
for (const { name, sql } of queries) {
  const result = await measure(rowsOf, sql).catch((error) => ({ error: error.message }));
  console.log(JSON.stringify({ name, ...result }, printable));
}
await stop();
