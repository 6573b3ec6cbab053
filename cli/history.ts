import { BrazierError } from '../runtime/errors.js';
import { openLogFolder } from '../runtime/monitor/event-log/folder.js';
import { History } from '../runtime/monitor/event-log/history.js';
import { plural } from '../runtime/format.js';
import { startUiServer } from '../runtime/monitor/server.js';
import { historyListener } from '../runtime/monitor/web-app.js';
import { ENV } from '../runtime/settings/environment.js';
import { parseSettings } from '../runtime/settings/settings.js';
import { parseAssignments } from './launch-options.js';

export interface HistoryOptions {
  port: string;
  conf?: string[];
}

export async function history(location: string | undefined, options: HistoryOptions): Promise<void> {
  const settings = parseSettings({ 'spark.ui.port': options.port, ...parseAssignments('--conf', options.conf) });
  const folder = await openLogFolder(location ?? settings['spark.eventLog.dir'], settings);
  // On S3 a folder exists only once it has a log.
  if (folder.isLocal && !(await folder.exists())) {
    throw new BrazierError('INPUT_NOT_FOUND', `There is no folder ${folder.location} to read event logs from.`);
  }
  const logs = new History(folder);
  const { runs, problems } = await logs.survey();
  for (const problem of problems) console.error(`A log cannot be read. ${problem}`);
  const { url } = await startUiServer({
    port: settings['spark.ui.port'],
    podHost: process.env[ENV.host],
    keepsProcessAlive: true,
    load: async () => historyListener(logs),
  });
  console.log(`The history of ${plural(runs.length, 'run')} in ${logs.folder} is at ${url}`);
}
