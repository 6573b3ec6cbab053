// Text sorts by its characters, even if it holds numbers. Programs may rely on that, so it only gets a warning.
import { partsByPath } from './key-paths.js';

const NUMERIC_TEXT = /^[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?$/i;
const MAX_NUMBER_LENGTH = 100;
/** This many keys are all sampled. After them, each gap is longer than the last by the factor. */
const FIRST_KEYS = 64;
const GAP_GROWTH = 1.1;

export function isNumericText(text: string): boolean {
  return text.length <= MAX_NUMBER_LENGTH && NUMERIC_TEXT.test(text);
}

/** This maps the path of a part of the keys to the numeric text seen there, or to null once other text was seen. */
export type NumericTexts = Map<string, string[] | null>;

/** Collects the numeric text in a few hundred of any number of keys. */
export class NumericTextSample {
  readonly texts: NumericTexts = new Map();
  private seen = 0;
  private next = 1;

  /** This is cheap enough to call for each record. */
  offer(key: unknown): void {
    this.seen++;
    if (this.seen < this.next) return;
    this.next = this.seen < FIRST_KEYS ? this.seen + 1 : Math.ceil(this.seen * GAP_GROWTH);
    this.add(key);
  }

  /** This does what offering each of `count` keys does, and asks only for those that it samples. */
  offerAll(count: number, keyAt: (index: number) => unknown): void {
    const before = this.seen;
    while (this.next <= before + count) {
      this.seen = this.next - 1;
      this.offer(keyAt(this.seen - before));
    }
    this.seen = before + count;
  }

  add(key: unknown): void {
    for (const [path, part] of partsByPath(key)) {
      if (typeof part === 'string' && part !== '') this.addTexts(path, isNumericText(part) ? [part] : null);
    }
  }

  merge(other: NumericTexts): void {
    for (const [path, texts] of other) this.addTexts(path, texts);
  }

  /** Gives a warning if the order of the text is not that of its numbers. Text of one width, such as '007', gets none. */
  warningFor(operator: string, site: string): { key: string; message: string } | undefined {
    for (const [path, texts] of this.texts) {
      const sorted = texts?.toSorted() ?? [];
      const at = sorted.findIndex((text, index) => Number(text) > Number(sorted[index + 1]));
      if (at < 0) continue;
      const part = path === 'key' ? 'keys that are' : `keys whose part ${path} is`;
      const problem = `The ${operator} at ${site} orders ${part} numeric text.`;
      const effect = `Text is sorted by its characters, so '${sorted[at]}' counts as less than '${sorted[at + 1]}'.`;
      const advice = 'To order by value, convert the key with Number(text), BigInt(text) or a decimal library.';
      return { key: `numeric text ${operator} ${site}`, message: `${problem} ${effect} ${advice}` };
    }
    return undefined;
  }

  private addTexts(path: string, texts: string[] | null): void {
    const known = this.texts.get(path);
    if (texts === null || known === undefined) this.texts.set(path, texts);
    else known?.push(...texts);
  }
}
