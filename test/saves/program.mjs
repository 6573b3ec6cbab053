// Usage: FOLDER MODE TAG DAYS. Saves a row for each day. With SIGNAL set, it sends itself that signal before the
// STEPth change to the folder whose description matches STEP_PATTERN. CONF holds the settings, as JSON.
import { SparkContext } from 'brazier';
import { signalBeforeStep } from './signal-before-step.mjs';

const [folder, mode, tag, days] = process.argv.slice(2);
const { COMMIT_ID, CONF = '{}' } = process.env;
signalBeforeStep([folder]);

const conf = { 'spark.ui.enabled': false, 'spark.log.level': 'off', ...JSON.parse(CONF) };
const sc = await SparkContext.create({ master: 'local[1]', conf });
const rows = sc.parallelize(
  [...days].map((day) => ({ tag, day })),
  1,
);
await rows.saveAsJsonFile(folder, { mode, partitionBy: 'day', commitId: COMMIT_ID }).finally(() => sc.stop());
