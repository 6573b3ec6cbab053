// These CEL rules refuse a bad cron line or time zone at `kubectl apply`. They must accept all that the cron library
// does, so a mistake that they cannot see, such as 30 February, shows in the schedule's status instead.
import { rules } from './fields.js';

const FIELDS = [
  { name: 'minute', range: '0 to 59', value: '0*[1-5]?[0-9]' },
  { name: 'hour', range: '0 to 23', value: '0*(1?[0-9]|2[0-3])' },
  { name: 'day of the month', range: '1 to 31', value: '(0*([1-9]|[12][0-9]|3[01])|L)W?' },
  {
    name: 'month',
    range: '1 to 12 or JAN to DEC',
    value: '0*([1-9]|1[0-2])|JAN|FEB|MAR|APR|MAY|JUN|JUL|AUG|SEP|OCT|NOV|DEC',
  },
  {
    name: 'day of the week',
    range: '0 to 7 or SUN to SAT',
    value: '[+]?(0*[0-7]|SUN|MON|TUE|WED|THU|FRI|SAT)(L|#[1-5L])?',
  },
];

/** A field is a list of values and ranges, each with an optional step. */
function ruleFor(value: string, index: number): string {
  const item = `([+]?[*?]|(${value})(-(${value}))?)(/0*[1-9][0-9]*)?`;
  return `self.contains('@') || self.matches('(?i)^ *([^ ]+ +){${index}}${item}(,${item})*( |$)')`;
}

export const CRON_RULES = rules(
  Object.fromEntries(
    FIELDS.map(({ name, range, value }, index) => [
      ruleFor(value, index),
      `the ${name} must be *, or values and ranges of ${range}`,
    ]),
  ),
);

/** Node ignores case and knows some abbreviations, while the API server does not, so it is not asked about those. */
const ONLY_NODE_CAN_TELL = '(^|[/_])[a-z]|^[A-Z]{3}$|^[A-Z_]+/|^[-+][0-9]';

export const TIME_ZONE_RULES = rules({
  [`self.matches('${ONLY_NODE_CAN_TELL}') || timestamp('2000-01-01T00:00:00Z').getHours(self) >= 0`]:
    'timeZone must be an IANA time zone, such as Europe/Paris',
});
