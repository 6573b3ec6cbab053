// Keeps the state of libraries and modules the same on executors as on the driver, or says where it is not.
import type { CallSite } from '../../shared/closure/call-site.js';
import { capture, onCapture } from '../../shared/closure/capture.js';
import { LostSetupFinder } from '../../shared/closure/lost-setup.js';
import { MODULE_LOADED_TOPIC, type ModuleLoad } from '../../shared/closure/module-loading.js';
import { formatDuration } from '../../shared/format.js';
import { checkFunction } from '../arguments.js';
import type { Driver } from './driver.js';

/** Logs each module that a slot loads, and warns of set-up that executors miss, until the application ends. */
export function watchExecutorSetup({ backend, events, log }: Driver): void {
  backend.answer(MODULE_LOADED_TOPIC, (question) => {
    const { file, taskId, duration } = question as ModuleLoad;
    log.info(`A slot loaded ${file} in ${formatDuration(duration)}, for a value that cannot be copied.`, { taskId });
  });
  const finder = new LostSetupFinder();
  const stopWatching = onCapture((captured) => {
    for (const warning of finder.warningsFor(captured)) log.warn(warning);
  });
  events.subscribe((event) => {
    if (event.type === 'applicationEnded') stopWatching();
  });
}

export function addSetup<Result>({ backend }: Driver, f: () => Result, site: CallSite): Result {
  checkFunction('setup', f);
  // Slots must start from what the function sees now, and not from what it leaves behind on the driver.
  const captured = capture(f, site);
  const result = f();
  backend.setups.push(captured);
  return result;
}
