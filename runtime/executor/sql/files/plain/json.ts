// Describes plain JSON Lines: the records that DuckDB reads exactly as Brazier's own parser does.
import { sqlOfType, type DataType, type StructType } from '../../../../shared/sql/values/data-type.js';
import { START, type State } from './automaton.js';
import { DROP, KEEP, type AutomatonBuilder } from './builder.js';
import { digitsUpTo, DOUBLE_DIGITS, numberPattern, timePattern } from './values.js';

export interface PlainJson {
  format: 'json';
  /** These are the columns that are read. */
  record: StructType;
  /** These keys of a record may have any value. */
  unreadKeys: string[];
  allowsUnknownKeys: boolean;
}

const HEX = '[\\da-fA-F]';
/** Half of a surrogate pair is no character, and DuckDB refuses it. */
const UNICODE_ESCAPE = `u(?:[\\da-cefA-CEF]${HEX}{3}|[dD][0-7]${HEX}{2}|[dD][89abAB]${HEX}{2}\\\\u[dD][c-fC-F]${HEX}{2})`;
export const UNESCAPED = '[^"\\\\\\x00-\\x1f]';
export const STRING = `"(?:${UNESCAPED}|\\\\(?:["\\\\/bfnrt]|${UNICODE_ESCAPE}))*"`;
const NUMBER = '-?(?:0|[1-9]\\d*)(?:\\.\\d+)?(?:[eE][+-]?\\d\\d?)?';
export const SCALAR = `${STRING}|${NUMBER}|true|false|null`;
/** An automaton cannot count, so each level of a value that is not read doubles its states. */
const MAX_UNREAD_DEPTH = 5;

type AddValue = (from: State, to: State) => void;

export function addJsonRecord(builder: AutomatonBuilder, json: PlainJson): void {
  const end = builder.newState();
  new Grammar(builder, KEEP, json.allowsUnknownKeys).addStruct(json.record, json.unreadKeys, START, end);
  builder.link(end, ' *\\r?\\n', START, KEEP);
}

class Grammar {
  constructor(
    private readonly builder: AutomatonBuilder,
    /** It tells whether the bytes of these values are kept. */
    private readonly step: number,
    private readonly allowsUnknownKeys: boolean,
  ) {}

  /** A member that is not read is dropped with its comma. That can leave a comma before the brace, which DuckDB takes. */
  addStruct({ fields }: StructType, unreadKeys: string[], from: State, to: State): void {
    this.addSequence('\\{', '\\}', from, to, (member, afterMember) => {
      const { builder } = this;
      const inUnknownKey = builder.newState();
      if (this.allowsUnknownKeys || unreadKeys.length > 0) {
        const afterKey = this.addUnreadValue(member, to);
        if (this.allowsUnknownKeys) builder.link(inUnknownKey, `${UNESCAPED}*"`, afterKey, DROP);
        for (const name of unreadKeys) {
          const key = this.addKey(name, member, inUnknownKey);
          builder.link(key.state, '"', afterKey, -key.length);
        }
      }
      for (const { name, type } of fields) {
        const afterKey = this.valueAfterColon((value) => this.addTyped(type, value, afterMember));
        builder.link(this.addKey(name, member, inUnknownKey).state, '"', afterKey, KEEP);
      }
      this.addKey('', member, inUnknownKey);
    });
  }

  /**
   * Adds a key up to its closing quote. Its bytes are kept, and dropped again where they turn out to begin another
   * key. An escape could spell a known key, so it is plain only where `JSON.stringify` writes it in that key.
   */
  private addKey(name: string, from: State, inUnknownKey: State): { state: State; length: number } {
    const bytes = Buffer.from(JSON.stringify(name).slice(0, -1));
    let state = from;
    for (const [index, byte] of bytes.entries()) {
      state = this.builder.follow(state, byte);
      const hasEscape = bytes.subarray(0, index + 1).includes('\\');
      if (!hasEscape) this.builder.fallBack(state, inUnknownKey, index + 1);
    }
    return { state, length: bytes.length };
  }

  /** Gives the state that follows the key of a member that is dropped. */
  private addUnreadValue(nextMember: State, afterStruct: State): State {
    const unread = new Grammar(this.builder, DROP, true);
    const afterValue = unread.stateAfterSpaces();
    this.builder.link(afterValue, ',', nextMember, DROP);
    this.builder.link(afterValue, '\\}', afterStruct, KEEP);
    return unread.valueAfterColon((value) => unread.addAny(MAX_UNREAD_DEPTH, value, afterValue));
  }

  private addTyped(type: DataType, from: State, to: State): void {
    if (type.kind === 'struct') this.addStruct(type, [], from, to);
    if (type.kind === 'list') {
      this.addSequence('\\[', '\\]', from, to, (item, end) => this.addTyped(type.item, item, end));
    }
    if (type.kind === 'map') this.addObject(from, to, (value, end) => this.addTyped(type.value, value, end));
    this.link(from, [...scalarPatternsOf(type), 'null'].join('|'), to);
  }

  private addAny(depth: number, from: State, to: State): void {
    this.link(from, SCALAR, to);
    if (depth === 0) return;
    const addInner: AddValue = (value, end) => this.addAny(depth - 1, value, end);
    this.addSequence('\\[', '\\]', from, to, addInner);
    this.addObject(from, to, addInner);
  }

  private addObject(from: State, to: State, addValue: AddValue): void {
    this.addSequence('\\{', '\\}', from, to, (member, afterMember) => {
      const afterKey = this.valueAfterColon((value) => addValue(value, afterMember));
      this.link(member, STRING, afterKey);
    });
  }

  private addSequence(open: string, close: string, from: State, to: State, addItem: AddValue): void {
    const [first, item, afterItem] = [this.stateAfterSpaces(), this.stateAfterSpaces(), this.stateAfterSpaces()];
    this.link(from, open, first);
    this.link(first, close, to);
    this.builder.fallBack(first, item);
    addItem(item, afterItem);
    this.link(afterItem, ',', item);
    this.link(afterItem, close, to);
  }

  /** Gives the state that follows a key. */
  private valueAfterColon(addValue: (from: State) => void): State {
    const [afterKey, value] = [this.stateAfterSpaces(), this.stateAfterSpaces()];
    this.link(afterKey, ':', value);
    addValue(value);
    return afterKey;
  }

  private stateAfterSpaces(): State {
    const state = this.builder.newState();
    this.builder.link(state, ' ', state, DROP);
    return state;
  }

  private link(from: State, pattern: string, to: State): void {
    this.builder.link(from, pattern, to, this.step);
  }
}

export function scalarPatternsOf(type: DataType, stringPattern = STRING): string[] {
  const number = (numberType: DataType) => numberPattern(numberType, (maxDigits) => `\\.${digitsUpTo(maxDigits)}`);
  if (type.kind === 'decimal') {
    // DuckDB parses a JSON number with a fraction as a double. It parses a string exactly.
    const short = { ...type, precision: Math.min(type.precision, DOUBLE_DIGITS) };
    return [`"${number(type)}"`, ...(type.scale <= DOUBLE_DIGITS ? [number(short)!] : [])];
  }
  if (sqlOfType(type) === 'VARCHAR') return [stringPattern];
  if (sqlOfType(type) === 'BOOLEAN') return ['true', 'false'];
  const time = timePattern(type);
  const pattern = time ? `"${time}"` : number(type);
  return pattern ? [pattern] : [];
}
