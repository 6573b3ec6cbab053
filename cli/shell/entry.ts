// This turns what was typed into a script whose declarations outlive it.
import { parse, type ImportDeclaration, type ModuleDeclaration, type Pattern, type Statement } from 'acorn';
import { transform } from '../../runtime/shared/program/compile.js';

export interface Entry {
  /** These are the variables that the entry declares. `script` only assigns them. */
  names: string[];
  /** Evaluating this code gives a promise of the last expression's value. */
  script: string;
}

type TopLevel = Statement | ModuleDeclaration;

/** These messages of esbuild mean that the text ends too soon, and not that it is wrong. */
const UNFINISHED = /end of file|Unterminated string literal, at .*\n\s*\n|to terminate multi-line comment/;

/** Gives undefined if the text ends within a statement, so that more lines must follow. */
export function compileEntry(typed: string, name: string): Entry | undefined {
  const code = toJavaScript(typed, name);
  if (code === undefined) return undefined;
  const statements = parse(code, { ecmaVersion: 'latest', sourceType: 'module' }).body.map(withoutExport);
  const isHoisted = ({ type }: TopLevel) => type === 'FunctionDeclaration' || type === 'ImportDeclaration';
  const ordered = [...statements.filter(isHoisted), ...statements.filter((statement) => !isHoisted(statement))];
  const lines = ordered.map((statement) => rewrite(statement, code, statement === statements.at(-1)));
  return {
    names: statements.flatMap(namesDeclaredBy),
    script: `(async () => { 'use strict'; ${lines.join('\n')}\n})()\n//# sourceURL=${name}`,
  };
}

function toJavaScript(typed: string, sourcefile: string): string | undefined {
  const keepUnusedImports = { compilerOptions: { verbatimModuleSyntax: true } };
  const compile = (source: string) => transform(source, { loader: 'ts', sourcefile, tsconfigRaw: keepUnusedImports });
  // What starts with a brace is an object if it can be, and else a block.
  const interpretations = /^\s*\{/.test(typed) ? [`(${typed}\n)`, `(${typed}\n`, `${typed}\n`] : [`${typed}\n`];
  let failure: unknown;
  for (const source of interpretations) {
    try {
      return compile(source);
    } catch (error) {
      if (error instanceof SyntaxError && UNFINISHED.test(error.message)) return undefined;
      failure = error;
    }
  }
  throw failure;
}

function withoutExport(statement: TopLevel): TopLevel {
  if (statement.type === 'ExportNamedDeclaration' && statement.declaration) return statement.declaration;
  if (!statement.type.startsWith('Export')) return statement;
  throw new SyntaxError('The shell has nothing to export to. Declare the value with const, function or class.');
}

function rewrite(statement: TopLevel, code: string, isLast: boolean): string {
  const textOf = ({ start, end }: { start: number; end: number }) => code.slice(start, end);
  switch (statement.type) {
    case 'VariableDeclaration':
      return statement.declarations
        .map((declarator) => `(${textOf(declarator)}${declarator.init ? '' : ' = undefined'});`)
        .join(' ');
    case 'FunctionDeclaration':
    case 'ClassDeclaration':
      return `${statement.id.name} = ${textOf(statement)};`;
    case 'ImportDeclaration':
      return rewriteImport(statement);
    case 'ExpressionStatement':
      return isLast ? `return (${textOf(statement.expression)});` : textOf(statement);
    default:
      return textOf(statement);
  }
}

function rewriteImport({ source, specifiers }: ImportDeclaration): string {
  const namespace = `(await import(${source.raw}))`;
  const assignments = specifiers.map((specifier) => {
    if (specifier.type === 'ImportNamespaceSpecifier') return `${specifier.local.name} = ${namespace};`;
    const imported = specifier.type === 'ImportSpecifier' ? specifier.imported : { name: 'default' };
    const key = JSON.stringify('name' in imported ? imported.name : imported.value);
    const message = JSON.stringify(`${source.raw} has no export named ${key}.`);
    const check = `if (!(${key} in ${namespace})) throw new SyntaxError(${message});`;
    return `${check} ${specifier.local.name} = ${namespace}[${key}];`;
  });
  return [`${namespace};`, ...assignments].join(' ');
}

function namesDeclaredBy(statement: TopLevel): string[] {
  switch (statement.type) {
    case 'VariableDeclaration':
      return statement.declarations.flatMap(({ id }) => namesIn(id));
    case 'FunctionDeclaration':
    case 'ClassDeclaration':
      return [statement.id.name];
    case 'ImportDeclaration':
      return statement.specifiers.map(({ local }) => local.name);
    default:
      return [];
  }
}

function namesIn(pattern: Pattern | null): string[] {
  switch (pattern?.type) {
    case 'Identifier':
      return [pattern.name];
    case 'ObjectPattern':
      return pattern.properties.flatMap((property) => namesIn('value' in property ? property.value : property));
    case 'ArrayPattern':
      return pattern.elements.flatMap(namesIn);
    case 'RestElement':
      return namesIn(pattern.argument);
    case 'AssignmentPattern':
      return namesIn(pattern.left);
    default:
      return [];
  }
}
