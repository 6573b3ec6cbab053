import { configure } from '../runtime/driver/application/configuration.js';
import { describeRecovery } from '../runtime/driver/commit/recover.js';
import { recoverFolder } from '../runtime/driver/commit/recover-folder.js';
import { resolvePath } from '../runtime/shared/file-systems/paths.js';
import { Logger } from '../runtime/shared/log/logger.js';
import { parseAssignments, type LaunchOptions } from './command/launch-options.js';

export async function recover(path: string, options: Pick<LaunchOptions, 'conf'>): Promise<void> {
  const { application } = configure({ conf: parseAssignments('--conf', options.conf) }, process.env);
  const log = new Logger(application.settings['spark.log.level']);
  const folder = resolvePath(path);
  const recoveries = await recoverFolder(folder, { application, log });
  for (const recovery of recoveries) console.log(describeRecovery(folder, recovery));
  if (recoveries.length === 0) console.log(`No save to ${folder} is half published. Any staged files were removed.`);
}
