import { describe, expect, test } from 'vitest';
import { array, arrayContains, col, createMap, dateDiff, dateFormat, dateTrunc, lit, monthsBetween } from 'brazier/sql';
import { sharedSession } from './files/support.js';

const spark = sharedSession();

const OFFSETS = { 'UTC+05:30': 330, 'UTC-0930': -570, 'UTC+5': 300, 'GMT+05:45': 345, 'Asia/Kolkata': 330, UTC: 0 };
const BARE_OFFSETS = { '+05:30': 330, '-3': -180, 'utc+13:45': 825 };
const NOON = Date.parse('2031-01-05T12:00Z');
const afterNoon = (minutes) => new Date(NOON + minutes * 60_000);

/** Each gives the instant at which the zone's clocks show noon. */
const NOON_IN_ZONE = [
  (zone) => `TIMESTAMP '2031-01-05 12:00' AT TIME ZONE ${zone}`,
  (zone) => `timezone(${zone}, TIMESTAMP '2031-01-05 12:00')`,
  (zone) => `make_timestamptz(2031, 1, 5, 12, 0, 0, ${zone})`,
  (zone) => `time_bucket(INTERVAL 1 DAY, TIMESTAMPTZ '2031-01-05 09:45Z', ${zone}) + INTERVAL 12 HOURS`,
];

test.each(Object.entries({ ...OFFSETS, ...BARE_OFFSETS }))('%s is %i minutes east in SQL', async (zone, minutes) => {
  const noons = NOON_IN_ZONE.map((noonIn) => noonIn('$zone'));
  const clock = "TIMESTAMPTZ '2031-01-05 12:00Z' AT TIME ZONE $zone";
  expect(await spark().sql(`SELECT [${noons}] AS noons, ${clock} AS clock`, { zone }).first()).toEqual({
    noons: noons.map(() => afterNoon(-minutes)),
    clock: afterNoon(minutes),
  });
});

test('zones that come from a column are read the same, in a query that is cut into tasks too', async () => {
  const zones = spark()
    .createDataFrame(Object.keys(OFFSETS).map((zone) => ({ zone, text: `2031-01-05 12:00:00 ${zone}` })))
    .repartition(2);
  const parsed = ['strptime', 'try_strptime'].map((name) => `${name}(text, '%Y-%m-%d %H:%M:%S %Z')`);
  const noons = [...NOON_IN_ZONE.map((noonIn) => noonIn('zone')), ...parsed];
  const frame = zones
    .withColumn('cast', col('text').cast('timestamp'))
    .selectExpr('zone', `["cast", ${noons}] AS noons`);
  for (const rows of [await frame.collect(), await frame.rdd.collect()]) {
    expect(rows).toHaveLength(Object.keys(OFFSETS).length);
    for (const row of rows) expect(row.noons).toEqual(Array(noons.length + 1).fill(afterNoon(-OFFSETS[row.zone])));
  }
});

test('the forms of those functions that take no zone are unchanged', async () => {
  const query = spark().sql(`
    SELECT
      timezone(INTERVAL 1 HOUR, TIMETZ '01:00:00+00')::VARCHAR AS clock,
      timezone(NULL, max(time)) AS nothing,
      time_bucket(INTERVAL 1 DAY, time, INTERVAL 1 HOUR)::VARCHAR AS shifted,
      time_bucket(INTERVAL 1 DAY, time, origin := TIMESTAMP '2020-01-01 03:00')::VARCHAR AS anchored,
      strptime('2031 UTC+', '%Y UTC+')::VARCHAR AS parsed
    FROM (VALUES (TIMESTAMP '2031-01-05 12:00')) AS times(time)
    GROUP BY ALL`);
  expect(await query.first()).toEqual({
    clock: '02:00:00+01',
    nothing: null,
    shifted: '2031-01-05 01:00:00',
    anchored: '2031-01-05 03:00:00',
    parsed: '2031-01-01 00:00:00',
  });
});

test('a constant time whose offset would lose its minutes is refused, unless it is marked as text', async () => {
  const valueOf = async (sql) => (await spark().sql(`SELECT ${sql} AS value`).first()).value;
  const time = "'2031-01-05 12:00:00 UTC+05:30'";
  for (const sql of [`TIMESTAMPTZ ${time}`, `now() > ${time}`]) {
    await expect(valueOf(sql)).rejects.toThrow('would lose the minutes of UTC+05:30. Write GMT+05:30.');
    await expect(spark().range(1).selectExpr(sql).first()).rejects.toThrow('would lose the minutes');
  }
  expect(await valueOf(`${time}::VARCHAR`)).toBe(time.slice(1, -1));
  for (const [zone, minutes] of [
    ['GMT+05:30', 330],
    ['UTC+05:00', 300],
    ['UTC+05', 300],
  ]) {
    expect(await valueOf(`TIMESTAMPTZ '2031-01-05 12:00:00 ${zone}'`)).toEqual(afterNoon(-minutes));
  }
});

describe('in a session west of Greenwich', () => {
  const newYork = sharedSession({ 'spark.sql.session.timeZone': 'America/New_York' });
  const [day, noon] = [new Date('2031-01-05'), new Date(NOON)];

  test('days on which the clocks change give what Spark gives', async () => {
    const [before, after] = [lit(new Date('2031-03-08T07:30Z')), lit(new Date('2031-03-09T07:30Z'))];
    const columns = {
      hour: dateTrunc('hour', lit(new Date('2031-11-02T05:30Z'))),
      months: monthsBetween(before, after),
      gap: after.sub(before),
      offset: dateFormat(before.cast('timestamp_ntz'), 'HH XXX'),
    };
    expect(await newYork().range(1).select(columns).first()).toEqual({
      hour: new Date('2031-11-02T05:00Z'),
      months: -0.03225806,
      gap: { months: 0, days: 1, micros: 3_600_000_000n },
      offset: '02 -05:00',
    });
  });

  test('a collected Date means the same beside its column', async () => {
    const frame = newYork().createDataFrame([{ day, clock: noon }], { day: 'date', clock: 'timestamp_ntz' });
    const columns = {
      equal: col('clock').eq(noon),
      found: arrayContains(array('day'), day),
      value: createMap('day', lit(1)).getItem(lit(day)),
      days: dateDiff('day', lit(day)),
    };
    expect(await frame.select(columns).first()).toEqual({ equal: true, found: true, value: 1, days: 0 });
    const emptied = frame.replace([day, noon], [null, null]);
    expect(await emptied.first()).toEqual({ day: null, clock: null });
    expect(await emptied.fillna({ day, clock: noon }).first()).toEqual({ day, clock: noon });
  });
});
