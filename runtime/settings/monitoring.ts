import { flag, oneOf } from './kinds.js';

export const monitoringSettings = {
  'spark.ui.enabled': flag(true, 'Whether the driver serves the Web UI.'),
  'spark.log.level': oneOf('debug', 'info', 'warn', 'error', 'off')('info', 'The least severe log lines to write.'),
};
