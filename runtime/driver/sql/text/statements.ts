// Tells statements apart by their first words, and refuses those that would change the engine or reach outside it.
import { BrazierError } from '../../../shared/errors.js';
import { isKeyword, nameOf, tokensOf, type Token } from './tokens.js';

type Statement =
  | { kind: 'query' | 'describe' | 'explain'; query: string }
  | { kind: 'createView'; name: string; query: string; replaces: boolean }
  | { kind: 'dropView'; name: string; mustExist: boolean }
  | { kind: 'showViews' };

const QUERY_WORDS = ['SELECT', 'FROM', 'WITH', 'VALUES', 'PIVOT', 'UNPIVOT', 'PIVOT_WIDER', 'PIVOT_LONGER'];

const REMEDIES: [words: string[], remedy: string][] = [
  [
    ['INSTALL', 'LOAD', 'FORCE'],
    'No extension can be added. Read S3 by its s3:// path, and register a udf for a function.',
  ],
  [
    ['ATTACH', 'DETACH', 'USE', 'IMPORT', 'CONNECT'],
    "Read files with spark.read or FROM 'path', and databases with an RDD.",
  ],
  [['COPY', 'EXPORT', 'INSERT'], 'Save a result with df.write, and read files with spark.read.'],
  [['SET', 'RESET', 'PRAGMA'], 'Give settings in the conf of SparkSession.create, or with --conf.'],
  [
    ['CREATE', 'DROP', 'ALTER'],
    'Name a query with CREATE TEMP VIEW or createOrReplaceTempView, and save it with df.write.',
  ],
  [
    ['UPDATE', 'DELETE', 'MERGE', 'TRUNCATE'],
    'Tables do not change. Select the rows that you want, and save them with df.write.',
  ],
  [['CACHE', 'UNCACHE'], 'Use spark.table(name).cache().'],
];

function refusal(first: Token): BrazierError {
  const word = first.text.toUpperCase();
  const remedy = REMEDIES.find(([words]) => words.includes(word))?.[1] ?? 'Only queries run here, such as SELECT.';
  return new BrazierError('UNSUPPORTED_SQL', `A statement that starts with ${word} is refused. ${remedy}`);
}

export function statementOf(text: string): Statement {
  const tokens = tokensOf(text);
  while (tokens.at(-1)?.text === ';') tokens.pop();
  if (tokens.length === 0) throw new BrazierError('SQL_ERROR', 'The SQL is empty.');
  const semicolon = tokens.findIndex((token) => token.text === ';');
  if (semicolon >= 0) {
    // A refusal says more than that there are two statements.
    statementOf(text.slice(0, tokens[semicolon].start));
    statementOf(text.slice(tokens[semicolon].end));
    throw new BrazierError('UNSUPPORTED_SQL', 'spark.sql takes one statement. Call it once for each.');
  }
  return classify(text.slice(0, tokens.at(-1)!.end), tokens);
}

function classify(text: string, tokens: Token[]): Statement {
  const words = tokens.map((token) => (token.kind === 'word' ? token.text.toUpperCase() : '_')).join(' ');
  const after = (phrase: string) => tokens.slice(phrase.trim().split(' ').length);
  const [create] = /^CREATE (OR REPLACE )?(TEMP |TEMPORARY )?VIEW (?=\S+ AS )/.exec(words) ?? [];
  if (create) {
    const [name, , ...query] = after(create);
    return {
      kind: 'createView',
      name: nameOf(name),
      query: queryIn(text, query),
      replaces: create.includes('REPLACE'),
    };
  }
  const [drop] = /^DROP VIEW (IF EXISTS )?(?=\S+$)/.exec(words) ?? [];
  if (drop) return { kind: 'dropView', name: nameOf(after(drop)[0]), mustExist: !drop.includes('EXISTS') };
  if (/^SHOW (TABLES|VIEWS)$/.test(words)) return { kind: 'showViews' };
  const [describe] = /^(DESCRIBE|DESC) (TABLE |QUERY )?/.exec(words) ?? [];
  if (describe) return { kind: 'describe', query: queryOrTableIn(text, after(describe)) };
  if (words.startsWith('EXPLAIN ')) return { kind: 'explain', query: queryIn(text, tokens.slice(1)) };
  if (words.startsWith('SUMMARIZE ')) {
    return { kind: 'query', query: `SELECT * FROM (SUMMARIZE ${queryOrTableIn(text, tokens.slice(1))})` };
  }
  // What comes before the first token stays, so that errors give the user's own line numbers.
  return { kind: 'query', query: text.slice(0, tokens[0].start) + queryIn(text, tokens) };
}

function startsQuery(token: Token): boolean {
  return token.text === '(' || isKeyword(token, ...QUERY_WORDS);
}

function queryIn(text: string, [first]: Token[]): string {
  if (isKeyword(first, 'TABLE')) return `FROM${text.slice(first.end)}`;
  if (!startsQuery(first)) throw refusal(first);
  return text.slice(first.start);
}

function queryOrTableIn(text: string, [first]: Token[]): string {
  return `${startsQuery(first) ? '' : 'SELECT * FROM '}${text.slice(first.start)}`;
}
