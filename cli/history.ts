import { BrazierError } from '../runtime/shared/errors.js';
import { openLogFolder } from '../runtime/driver/monitor/event-log/folder.js';
import { History } from '../runtime/driver/monitor/event-log/history.js';
import { plural } from '../runtime/shared/format.js';
import { startUiServer } from '../runtime/driver/monitor/server.js';
import { historyListener } from '../runtime/driver/monitor/web-app.js';
import { ENV } from '../runtime/shared/settings/environment.js';
import { parseSettings } from '../runtime/shared/settings/settings.js';
import { parseAssignments } from './command/launch-options.js';

/** Somebody waits for each page, so a silent S3 is reported after ten seconds and not after five minutes. */
const SHORT_S3_WAITS = { 'spark.s3.timeout': '5s', 'spark.s3.maxAttempts': 2 };

export interface HistoryOptions {
  port: string;
  conf?: string[];
}

export async function history(location: string | undefined, options: HistoryOptions): Promise<void> {
  const given = parseAssignments('--conf', options.conf);
  const settings = parseSettings({ ...SHORT_S3_WAITS, 'spark.ui.port': options.port, ...given });
  const folder = await openLogFolder(location ?? settings['spark.eventLog.dir'], settings);
  // On S3 a folder exists only once it has a log.
  if (folder.isLocal && !(await folder.exists())) {
    throw new BrazierError('INPUT_NOT_FOUND', `There is no folder ${folder.location} to read event logs from.`);
  }
  const logs = new History(folder);
  const { runs, problems } = await logs.listLogs();
  for (const { message } of problems) console.error(`A log cannot be read. ${message}`);
  const { url } = await startUiServer({
    port: settings['spark.ui.port'],
    podHost: process.env[ENV.host],
    keepsProcessAlive: true,
    load: async () => historyListener(logs),
  });
  console.log(`The history of ${plural(runs.length, 'run')} in ${logs.folder} is at ${url}`);
}
