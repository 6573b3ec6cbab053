// `brazier sql` runs statements, and prints the result of each.
import { readFile, stat } from 'node:fs/promises';
import { text as textOfStream } from 'node:stream/consumers';
import { statementOf } from '../../runtime/driver/sql/text/statements.js';
import { tokensOf } from '../../runtime/driver/sql/text/tokens.js';
import { attributeCallsTo } from '../../runtime/shared/closure/call-site.js';
import { BrazierError } from '../../runtime/shared/errors.js';
import { quoteText } from '../../runtime/shared/sql/schema/quote.js';
import { SparkSession } from '../../runtime/sql.js';
import { applyLaunchOptions, parseAssignments, type LaunchOptions } from '../command/launch-options.js';
import { printResult, type PrintOptions } from './print.js';

export interface SqlOptions extends LaunchOptions, PrintOptions {
  file?: string;
  param?: string[];
}

interface Script {
  /** Errors and the Web UI show this name. */
  name: string;
  text: string;
}

export async function sql(argument: string | undefined, options: SqlOptions): Promise<void> {
  applyLaunchOptions(options, process.env);
  const script = await scriptOf(argument, options.file);
  const statements = statementsOf(script.text);
  // A statement that is refused stops the script before any other has run.
  const kinds = statements.map((statement) => statementOf(statement).kind);
  const values = parseAssignments('--param', options.param);
  checkParameters(script.text, values);
  const spark = await SparkSession.create({ appName: 'sql' });
  try {
    for (const [index, statement] of statements.entries()) {
      attributeCallsTo({ file: script.name, line: firstLineOf(statement) });
      const frame = spark.sql(statement, valuesNamedIn(statement, values));
      const hasResult = kinds[index] !== 'createView' && kinds[index] !== 'dropView';
      if (hasResult) await printResult(frame, options);
    }
  } catch (error) {
    // The only frame would be the statement's line, which the message has wherever it helps.
    if (error instanceof BrazierError && !process.env.BRAZIER_FULL_STACKS) error.stack = '';
    throw error;
  } finally {
    await spark.stop();
  }
}

async function scriptOf(argument: string | undefined, file: string | undefined): Promise<Script> {
  if (argument !== undefined && file !== undefined) {
    throw new BrazierError('INVALID_ARGUMENT', 'Give a query or --file, and not both.');
  }
  if (file !== undefined) return readScript(file);
  if (argument === undefined) {
    if (!process.stdin.isTTY) return { name: 'stdin', text: await textOfStream(process.stdin) };
    throw new BrazierError('INVALID_ARGUMENT', `Give a query, such as: brazier sql "FROM 'orders.parquet'"`);
  }
  // No query is one word, and none is the name of a file.
  const isPath = /^[^\s'"(;]+$/.test(argument) || (await stat(argument).catch(() => undefined)) !== undefined;
  if (!isPath) return { name: 'query', text: argument };
  return /\.sql$/i.test(argument) ? readScript(argument) : { name: 'query', text: `FROM ${quoteText(argument)}` };
}

async function readScript(path: string): Promise<Script> {
  const found = await stat(path).catch(() => undefined);
  if (!found || found.isDirectory()) throw new BrazierError('INPUT_NOT_FOUND', `There is no file ${path} to run.`);
  try {
    return { name: path, text: new TextDecoder('utf-8', { fatal: true }).decode(await readFile(path)) };
  } catch (error) {
    if (!(error instanceof TypeError)) throw error;
    throw new BrazierError('BAD_FILE', `${path} is not UTF-8. Save it in that encoding.`);
  }
}

/** Each statement keeps the line ends that come before it, so that an error names the line of the script. */
function statementsOf(script: string): string[] {
  const statements: string[] = [];
  let start: number | undefined;
  const end = { text: ';', start: script.length };
  for (const token of [...tokensOf(script), end]) {
    if (token.text !== ';') {
      start ??= token.start;
    } else if (start !== undefined) {
      statements.push(script.slice(0, start).replace(/[^\n]/g, '') + script.slice(start, token.start));
      start = undefined;
    }
  }
  if (statements.length === 0) throw new BrazierError('SQL_ERROR', 'The SQL is empty.');
  return statements;
}

function firstLineOf(statement: string): number {
  return statement.search(/[^\n]/) + 1;
}

function checkParameters(script: string, values: Record<string, string>): void {
  for (const { kind, text } of tokensOf(script)) {
    if (kind !== 'parameter' || text === '?') continue;
    const name = text.slice(1);
    if (Object.hasOwn(values, name)) continue;
    throw new BrazierError('INVALID_ARGUMENT', `The SQL uses ${text}, which has no value. Add --param ${name}=VALUE.`);
  }
}

function valuesNamedIn(statement: string, values: Record<string, string>): Record<string, string> {
  const names = new Set(tokensOf(statement).map(({ text }) => text));
  return Object.fromEntries(Object.entries(values).filter(([name]) => names.has(`$${name}`)));
}
