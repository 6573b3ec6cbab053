// Reads the text of a type. It takes DuckDB's `STRUCT(a INTEGER[])` and Spark's `struct<a:array<int>>` alike.
import { BrazierError } from '../../errors.js';
import { MAX_PRECISION, simpleType, type DataType, type StructType } from './data-type.js';

const MAX_DEPTH = 100;
const TOKEN = /"(?:[^"]|"")*"|`(?:[^`]|``)*`|'(?:[^']|'')*'|[\p{L}\p{N}_]+|\S/gu;

/** Gives DuckDB's spelling of a simple type's name, or undefined if there is no such type. */
type SimpleTypeLookup = (name: string) => string | undefined;

class TypeParser {
  private readonly tokens: string[];
  private position = 0;

  constructor(
    private readonly text: string,
    private readonly lookUp: SimpleTypeLookup,
  ) {
    this.tokens = text.match(TOKEN) ?? [];
  }

  type(depth = 0): DataType {
    if (depth > MAX_DEPTH) this.fail(`it nests more than ${MAX_DEPTH} deep`);
    let type = this.baseType(depth + 1);
    while (this.accept('[')) {
      const length = this.peek() === ']' ? undefined : this.integer();
      this.expect(']');
      type = length === undefined ? { kind: 'list', item: type } : { kind: 'list', item: type, length };
    }
    return type;
  }

  fields(depth = 0): StructType {
    const fields = [];
    do {
      const name = unquote(this.next());
      this.accept(':');
      fields.push({ name, type: this.type(depth) });
    } while (this.accept(','));
    return { kind: 'struct', fields };
  }

  expectEnd(): void {
    if (this.peek() !== undefined) this.fail(`${this.peek()} was not expected`);
  }

  private baseType(depth: number): DataType {
    const word = this.next();
    switch (word.toLowerCase()) {
      case 'array':
        return this.inBrackets(() => ({ kind: 'list', item: this.type(depth) }));
      case 'struct':
        if (this.peek() !== '(' && this.peek() !== '<') return { kind: 'struct', fields: [] };
        return this.inBrackets(() => this.fields(depth));
      case 'map':
        return this.inBrackets(() => {
          const key = this.type(depth);
          this.expect(',');
          return { kind: 'map', key, value: this.type(depth) };
        });
      case 'decimal':
      case 'numeric':
        return this.decimal();
      default:
        return this.simple(word);
    }
  }

  private decimal(): DataType {
    // This is Spark's default.
    if (!this.accept('(')) return { kind: 'decimal', precision: 10, scale: 0 };
    const precision = this.integer();
    const scale = this.accept(',') ? this.integer() : 0;
    this.expect(')');
    if (precision < 1 || precision > MAX_PRECISION || scale > precision) {
      this.fail(`a decimal has 1 to ${MAX_PRECISION} digits, and no more than that after the point`);
    }
    return { kind: 'decimal', precision, scale };
  }

  private simple(firstWord: string): DataType {
    let name = firstWord;
    while (/^\w+$/.test(this.peek() ?? '')) name += ` ${this.next()}`;
    if (this.peek() === '(') name += this.argumentText();
    return simpleType(this.lookUp(name) ?? this.fail(`there is no type ${name}`));
  }

  /** Gives the arguments of a type such as `ENUM('a', 'b')` as text. */
  private argumentText(): string {
    const tokens = [];
    let open = 0;
    do {
      const token = this.next();
      if (token === '(') open++;
      if (token === ')') open--;
      tokens.push(token);
    } while (open > 0);
    return tokens.join(' ');
  }

  private inBrackets(parse: () => DataType): DataType {
    const isAngled = this.accept('<');
    if (!isAngled) this.expect('(');
    const type = parse();
    this.expect(isAngled ? '>' : ')');
    return type;
  }

  private integer(): number {
    const token = this.next();
    return /^\d+$/.test(token) ? Number(token) : this.fail(`${token} is not a number`);
  }

  private peek(): string | undefined {
    return this.tokens[this.position];
  }

  private next(): string {
    const token = this.peek() ?? this.fail('it ends too soon');
    this.position++;
    return token;
  }

  private accept(token: string): boolean {
    if (this.peek() !== token) return false;
    this.position++;
    return true;
  }

  private expect(token: string): void {
    if (!this.accept(token)) this.fail(`${token} is missing`);
  }

  private fail(problem: string): never {
    const examples = "string, number, int, bigint, boolean, date, timestamp, decimal(12,2), ['int'] or { x: 'int' }";
    const message = `The type ${JSON.stringify(this.text.slice(0, 200))} cannot be read: ${problem}.`;
    throw new BrazierError('INVALID_TYPE', `${message} Types look like ${examples}.`);
  }
}

function unquote(token: string): string {
  const quote = token[0];
  return quote === '"' || quote === '`' ? token.slice(1, -1).replaceAll(quote + quote, quote) : token;
}

/** Reads a type. By default the text is DuckDB's own, as a `Field` holds it. */
export function parseType(text: string, lookUp: SimpleTypeLookup = (name) => name): DataType {
  const parser = new TypeParser(text, lookUp);
  const type = parser.type();
  parser.expectEnd();
  return type;
}

/** Reads a list of columns, such as `id int, name string`. */
export function parseFields(text: string, lookUp: SimpleTypeLookup): StructType {
  const parser = new TypeParser(text, lookUp);
  const struct = parser.fields();
  parser.expectEnd();
  return struct;
}
