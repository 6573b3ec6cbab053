// Spark takes `+05:30` and `UTC+05:30` for zones. DuckDB refuses the first and drops the minutes of the second, but it
// reads `GMT+05:30` rightly. So such offsets are given to it in that form.

const FIXED_OFFSET = /^(?:GMT|UTC|UT)?([+-]\d[\d:]*)$/i;

export function zoneNameOf(timeZone: string): string {
  return timeZone.replace(FIXED_OFFSET, 'GMT$1');
}

/** Gives the SQL of a text in which each offset from UTC is one from GMT. */
export function withGmtOffsets(text: string): string {
  return `replace(replace(${text}, 'UTC+', 'GMT+'), 'UTC-', 'GMT-')`;
}

const ZONE = String.raw`regexp_replace(CAST(timezone AS VARCHAR), '${FIXED_OFFSET.source}', 'GMT\1', 'i')`;
const TEXT = `CASE WHEN contains(CAST(format AS VARCHAR), '%Z') THEN ${withGmtOffsets('text')} ELSE text END`;
const CLOCK = 'year, month, day, hour, minute, seconds';

/** These are the functions that take a zone. Each form has DuckDB's parameters, and the arguments that are passed on. */
const FORMS: Record<string, [parameters: string, passed?: string][]> = {
  timezone: [
    ['ts'],
    ['"offset" INTERVAL, time_tz TIMETZ', '"offset", time_tz'],
    ['timezone, "timestamp"', `${ZONE}, "timestamp"`],
  ],
  make_timestamptz: [['micros'], [CLOCK], [`${CLOCK}, timezone`, `${CLOCK}, ${ZONE}`]],
  time_bucket: [
    ['bucket_width, "timestamp"'],
    ['bucket_width, "timestamp", origin'],
    ['bucket_width, "timestamp", "offset" INTERVAL', 'bucket_width, "timestamp", "offset"'],
    ['bucket_width, "timestamp", timezone VARCHAR', `bucket_width, "timestamp", ${ZONE}`],
  ],
  strptime: [['text, format', `${TEXT}, format`]],
  try_strptime: [['text, format', `${TEXT}, format`]],
};

/** Each macro hides DuckDB's function of the same name. `AT TIME ZONE` is a call of `timezone`. */
export const CREATE_ZONE_MACROS = Object.entries(FORMS).map(([name, forms]) => {
  const bodies = forms.map(([parameters, passed = parameters]) => `(${parameters}) AS system.main.${name}(${passed})`);
  return `CREATE MACRO ${name}${bodies.join(', ')}`;
});
