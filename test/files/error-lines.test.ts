import { expect, test } from 'vitest';
import { brazier, folderOf } from '../support/command.js';

test('an error about an input or an output names the line that gave its path', async () => {
  const program = `import { SparkSession } from 'brazier/sql';
    await using spark = await SparkSession.create({ master: 'local[1]' });
    const report = (error) => console.log(error.code, error.message.split(': ')[0]);
    const lines = spark.sparkContext.textFile('missing');
    await lines.map((line) => line.length).count().catch(report);
    await lines.saveAsTextFile('copy').catch(report);
    await spark.sparkContext.parquetFile('taken/*').count().catch(report);
    await spark.sparkContext.range(1).saveAsTextFile('taken').catch(report);
    await spark.range(1).write.json('taken').catch(report);`;
  const cwd = folderOf({ 'etl.ts': program, 'taken/a': 'a', 'taken/b': 'b' });
  const { stdout } = await brazier(['run', 'etl.ts'], { cwd });
  expect(stdout.trim().split('\n')).toEqual([
    'INPUT_NOT_FOUND In textFile at etl.ts:4',
    'INPUT_NOT_FOUND In textFile at etl.ts:4',
    'BAD_FILE In parquetFile at etl.ts:7',
    'OUTPUT_EXISTS In saveAsTextFile at etl.ts:8',
    'OUTPUT_EXISTS In write.json at etl.ts:9',
  ]);
});
