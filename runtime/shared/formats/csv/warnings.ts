import { formatSite } from '../../closure/call-site.js';
import type { FileTask } from '../access/file-task.js';
import { quoteValue } from '../input/bad-records.js';
import type { CsvWarnings } from './write.js';

export function csvWarnings(task: FileTask): CsvWarnings {
  return {
    columnIsEmpty(name) {
      const message = `No record of a saved file has the field ${name}, so its column is empty.`;
      task.warn(message, message);
    },
    formulaIsEscaped(text) {
      // A stage lists its last node first, and that is the save.
      const site = formatSite(task.stage.nodes[0].site);
      const problem = `The CSV save at ${site} puts ' before cells such as ${quoteValue(text)}, which a spreadsheet would run.`;
      const advice = 'Reading does not take it off. To write them unchanged, set escapeFormulas: false.';
      task.warn(`escapeFormulas ${site}`, `${problem} ${advice} To keep this without a warning, set it to true.`);
    },
  };
}
