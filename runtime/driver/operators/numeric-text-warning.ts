import { formatSite } from '../../shared/closure/call-site.js';
import type { NumericTextSample } from '../../shared/values/numeric-text.js';
import type { Call, Engine } from '../engine/engine.js';

export function warnOfNumericText({ driver }: Engine, { operator, site }: Call, sample: NumericTextSample): void {
  const warning = sample.warningFor(operator, formatSite(site));
  if (warning) driver.backend.warnOnce(warning.key, warning.message);
}
