// An Intl object is rebuilt from its resolved options. Those do not always give the same object again (a Japanese date
// with a long month resolves to a numeric one), so each rebuilding is tried on sample values before it is trusted.
import { isDeepStrictEqual } from 'node:util';
import { Unsendable } from './unsendable.js';

type Options = Record<string, unknown>;

interface IntlObject {
  resolvedOptions(): Options;
  format?(value: unknown): string;
}

type IntlClass = new (locale: string, options: Options) => IntlObject;

export const INTL_CLASSES = [
  'Collator',
  'DateTimeFormat',
  'DisplayNames',
  'DurationFormat',
  'ListFormat',
  'NumberFormat',
  'PluralRules',
  'RelativeTimeFormat',
  'Segmenter',
];

const SAMPLES: Record<string, unknown[]> = {
  DateTimeFormat: [Date.UTC(2001, 1, 3, 4, 5, 6, 7), Date.UTC(2024, 8, 25, 16, 35, 46, 789), Date.UTC(1999, 11, 31)],
  NumberFormat: [0, 1, -1.005, 0.000123456, 12.5, 1234.5678, 987_654_321.123],
};

const NUMERIC = ['numeric', '2-digit'];
const TEXTUAL = ['long', 'short', 'narrow'];

/** These are the options whose resolved value may differ from the one that was given, with what may have been given. */
const ALTERNATIVES: Record<string, Record<string, unknown[]>> = {
  DateTimeFormat: {
    month: [...TEXTUAL, ...NUMERIC],
    day: NUMERIC,
    hour: NUMERIC,
    minute: NUMERIC,
    second: NUMERIC,
    weekday: TEXTUAL,
    era: [undefined],
    dayPeriod: [undefined],
    hourCycle: [undefined],
  },
};

const knownOptions = new WeakMap<object, Options>();

export function rebuildIntl(name: string, options: Options): IntlObject {
  const type = Reflect.get(Intl, name) as IntlClass;
  return new type(options.locale as string, options);
}

/** Returns options from which `rebuildIntl` makes an object that behaves as this one does. */
export function optionsOfIntl(name: string, original: IntlObject): Options {
  if (!knownOptions.has(original)) knownOptions.set(original, findOptions(name, original));
  return knownOptions.get(original)!;
}

function findOptions(name: string, original: IntlObject): Options {
  const behaviourOf = (each: IntlObject) => [
    Object.entries(each.resolvedOptions()).map(String),
    SAMPLES[name]?.map((sample) => each.format!(sample)),
  ];
  const expected = behaviourOf(original);
  // `hour12` would override `hourCycle`, which says more.
  const resolved = { ...original.resolvedOptions(), hour12: undefined };
  const alternatives = Object.entries(ALTERNATIVES[name] ?? {}).filter(([option]) => option in resolved);
  for (const options of variantsOf(resolved, alternatives)) {
    if (isDeepStrictEqual(behaviourOf(rebuildIntl(name, options)), expected)) return options;
  }
  const advice = `Make it there instead: const format = executorLocal(() => new Intl.${name}(…)).`;
  throw new Unsendable(`an Intl.${name} that its resolved options do not describe`, advice);
}

/** Yields the options as they are, and then with every combination of the alternatives. */
function* variantsOf(options: Options, alternatives: [string, unknown[]][]): Generator<Options> {
  if (alternatives.length === 0) return yield options;
  const [option, values] = alternatives.at(-1)!;
  for (const value of new Set([options[option], ...values])) {
    yield* variantsOf({ ...options, [option]: value }, alternatives.slice(0, -1));
  }
}
