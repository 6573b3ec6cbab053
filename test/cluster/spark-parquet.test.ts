import { dirname } from 'node:path';
import { expect, test } from 'vitest';
import { program, sparkHome } from '../../scripts/programs.mjs';
import { ROWS, SCHEMA } from '../files/parquet-rows.js';
import { contextForTest } from '../files/support.js';
import { folderOf, linesOf, start } from '../support/command.js';

const CODECS = ['snappy', 'gzip', 'zstd'];

test("Spark's Parquet reads back equal, and Spark reads ours", async () => {
  const folder = folderOf();
  const sc = await contextForTest();
  await sc.parallelize(ROWS, 2).saveAsParquetFile(`${folder}/ours`, { schema: SCHEMA });
  const statements = `
    CREATE TEMPORARY VIEW expected AS SELECT * FROM VALUES
      (9007199254740993L, 7, 'é李', true, 1.5D, CAST(-12.5 AS DECIMAL(9,2)), CAST(12345678901234567890.123456789 AS DECIMAL(38,9)),
        DATE '1969-12-31', TIMESTAMP '2031-04-03 10:00:00.123Z', X'00FF', array(array('a', NULL), array(), NULL),
        named_struct('city', 'Oslo', 'sums', array(CAST(0.1 AS DECIMAL(4,2))))),
      (1L, ${Array(10).fill('NULL')}, named_struct('city', NULL, 'sums', NULL)),
      (2L, ${Array(11).fill('NULL')}) AS t(${Object.keys(SCHEMA).map((name) => `\`${name}\``)});
    ${CODECS.map((codec) => `INSERT OVERWRITE DIRECTORY '${folder}/${codec}' USING parquet OPTIONS (compression '${codec}') FROM expected SELECT *;`).join('\n')}
    SELECT 'shared rows', count(*) FROM (SELECT * FROM parquet.\`${folder}/ours\` INTERSECT ALL SELECT * FROM expected);`;

  const home = sparkHome();
  const settings = ['ui.enabled=false', 'sql.catalogImplementation=in-memory', 'sql.shuffle.partitions=1'];
  const options = [...settings.flatMap((setting) => ['--conf', `spark.${setting}`]), '--master', 'local[1]'];
  const PATH = `${dirname(program('java'))}:${process.env.PATH}`;
  const env = { PATH, SPARK_HOME: home, SPARK_LOCAL_IP: '127.0.0.1', SPARK_SCALA_VERSION: '2.13', LC_ALL: 'C.UTF-8' };
  const { ended } = start(`${home}/bin/spark-sql`, [...options, '-e', statements], { cwd: folder, env });
  expect(await linesOf(ended)).toContain(`shared rows\t${ROWS.length}`);
  for (const codec of CODECS) expect(await sc.parquetFile(`${folder}/${codec}`).collect()).toEqual(ROWS);
});
