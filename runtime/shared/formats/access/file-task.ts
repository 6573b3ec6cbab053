import type { DriverServices, RunningTask } from '../../task/running-task.js';
import type { FileServices } from './services.js';

export type FileTask = RunningTask<FileServices & DriverServices>;
