// Finds the examples in the public API's doc comments, and turns each into a module. CONTRIBUTING.md has their syntax.
import { ReflectionKind } from 'typedoc';
import ts from 'typescript';
import { descriptionOf, examplesOf } from '../../scripts/reference/markdown.mjs';

const { Method, Function: FunctionKind, Variable, ClassOrInterface } = ReflectionKind;

/** Lists every public declaration as `{ name, needsDocs, description, examples }`. */
export function declarationsOf(project) {
  const reflections = Object.values(project.reflections).filter((reflection) => reflection.isDeclaration());
  return reflections.map((reflection) => {
    const isMember = reflection.parent.kindOf(ClassOrInterface);
    const isMethod = reflection.kindOf(Method) && isMember && !reflection.inheritedFrom;
    return {
      name: isMember ? `${reflection.parent.name}.${reflection.name}` : reflection.name,
      needsDocs: isMethod || reflection.kindOf(FunctionKind) || isCallable(reflection),
      description: descriptionOf(reflection),
      examples: examplesOf(reflection),
    };
  });
}

function isCallable(reflection) {
  return reflection.kindOf(Variable) && Boolean(reflection.type?.declaration?.signatures);
}

const EXPECTATION = /^[ \t]*\n?[ \t]*\/\/ (=> in any order:|=>|throws|prints:)(.*(?:\n[ \t]*\/\/.*)*)/;
const ANY_EXPECTATION = /\/\/ (=>|throws |prints:)/g;

/**
 * Returns the text of a module that runs the example. `scope` maps each module to the names that it supplies, which
 * are imported where the example uses them.
 */
export function moduleOf(example, scope) {
  const file = ts.createSourceFile('example.ts', example, ts.ScriptTarget.Latest);
  const checked = expressionStatementsOf(file).filter(({ end }) => EXPECTATION.test(example.slice(end)));
  if (checked.length === 0) throw new Error('It states no result.');
  if (checked.length !== example.match(ANY_EXPECTATION).length) {
    throw new Error('A result follows something that is not an expression statement.');
  }

  const imports = file.statements.filter(ts.isImportDeclaration);
  const replacements = [
    ...imports.map((statement) => ({ statement, text: '' })),
    ...checked.map((statement) => {
      const [, kind, expected] = EXPECTATION.exec(example.slice(statement.end));
      return { statement, text: checkOf(statement.expression.getText(file), kind, expected) };
    }),
  ];
  let body = example;
  for (const { statement, text } of replacements.sort((a, b) => b.statement.pos - a.statement.pos)) {
    body = body.slice(0, statement.getStart(file)) + text + body.slice(statement.end);
  }

  const ownImports = imports.map((statement) => statement.getText(file)).join('\n');
  const text = [ownImports, ...importsFromScope(scope, body, ownImports), `{\n${body}\n}`].join('\n');
  return { text: `import * as docCheck from './doc-check.js';\n${text}\n`, checks: checked.length };
}

function expressionStatementsOf(node) {
  const found = ts.isExpressionStatement(node) ? [node] : [];
  ts.forEachChild(node, (child) => void found.push(...expressionStatementsOf(child)));
  return found;
}

function importsFromScope(scope, body, ownImports) {
  const wordsOf = (text) => new Set(text.match(/[\w$]+/g));
  const unbound = wordsOf(body);
  for (const word of wordsOf(ownImports)) unbound.delete(word);
  return Object.entries(scope).map(([module, names]) => {
    const used = names.filter((name) => unbound.has(name));
    for (const name of used) unbound.delete(name);
    return used.length > 0 ? `import { ${used.join(', ')} } from '${module}';` : '';
  });
}

function checkOf(expression, kind, comment) {
  const lines = comment.split(/\n[ \t]*\/\/ ?/);
  switch (kind) {
    case '=>':
      return `docCheck.equal(${expression}, ${firstExpressionOf(lines)});`;
    case '=> in any order:':
      return `docCheck.equalInAnyOrder(${expression}, ${firstExpressionOf(lines)});`;
    case 'throws':
      return `await docCheck.throws(async () => (${expression}), '${lines[0].trim()}');`;
    default:
      return `await docCheck.prints(async () => (${expression}), ${JSON.stringify(lines.join('\n').trim())});`;
  }
}

/** Takes as many comment lines as make a whole expression, since an ordinary comment may follow. */
function firstExpressionOf(lines) {
  for (let count = 1; count <= lines.length; count++) {
    const text = lines.slice(0, count).join('\n');
    const { diagnostics } = ts.transpileModule(`(${text});`, { reportDiagnostics: true });
    if (diagnostics.length === 0) return text;
  }
  throw new Error(`The result is not an expression: ${lines[0]}`);
}
