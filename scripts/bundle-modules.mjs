// Joins the compiled modules that every run loads into a few bundles, because Node takes most of a millisecond for each
// file, in each thread. A module's own file then only hands on its exports, so any code may still import it.
//
// esbuild's bundling cannot be used: it renames variables whose names clash, and the text of Brazier's functions is part
// of the fingerprints of users' checkpoints. Here each module keeps its text, in a function that runs when first imported.
import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { isBuiltin } from 'node:module';
import { posix } from 'node:path';
import { parse } from 'acorn';

const RUNTIME = 'dist/runtime';
const BUNDLES = `${RUNTIME}/bundles`;

/** A bundle loads every package that its modules import, and an RDD's reader must not pay for another format's. */
const LARGE_PACKAGES = new Map([
  ['@duckdb/node-api', 'duckdb'],
  ['hyparquet', 'parquet'],
  ['papaparse', 'csv'],
]);

const ONCE = `function once(evaluate) {
  let exported;
  return () => (exported ??= evaluate());
}`;

/** `roots` names the modules, as paths under dist/runtime, whose static imports are bundled with them. */
export function bundleModules(roots) {
  const modules = new Map();
  for (const [name, root] of Object.entries(roots)) addWithImports(`${RUNTIME}/${root}`, name, modules, []);
  const bundles = new Set([...modules.values()].map(bundleOf));
  rmSync(BUNDLES, { recursive: true, force: true });
  mkdirSync(BUNDLES);
  for (const bundle of bundles) writeFileSync(bundle, bundleText(bundle, modules));
  for (const module of modules.values()) writeFileSync(module.file, forwardingText(module));
}

function addWithImports(file, root, modules, importers) {
  // An import becomes a constant, which needs the other module to have run to its end.
  if (importers.includes(file)) throw new Error(`These modules import in a circle: ${[...importers, file].join(', ')}`);
  if (!modules.has(file)) modules.set(file, readModule(file));
  const { roots, imports, packages } = modules.get(file);
  if (roots.has(root)) return;
  roots.add(root);
  for (const { source } of imports) {
    if (source.startsWith(RUNTIME)) {
      addWithImports(source, root, modules, [...importers, file]);
      for (const name of modules.get(source).packages) packages.add(name);
    } else if (LARGE_PACKAGES.has(source)) {
      packages.add(LARGE_PACKAGES.get(source));
    }
  }
}

/** Splits what esbuild wrote into its imports, its exports, and the rest of its text. */
function readModule(file) {
  const text = readFileSync(file, 'utf8');
  const id = identifierOf(file.slice(RUNTIME.length + 1));
  const parts = { imports: [], exports: [], statements: [] };
  const variables = [];
  let previousEnd = 0;
  for (const node of parse(text, { ecmaVersion: 'latest', sourceType: 'module' }).body) {
    if (node.type === 'ImportDeclaration') {
      parts.imports.push({ source: resolved(node.source.value, file), specifiers: node.specifiers });
    } else if (node.type === 'ExportNamedDeclaration') {
      parts.exports.push(...node.specifiers.map(({ exported, local }) => [exported.name, local.name]));
    } else {
      if (node.kind === 'let') variables.push(...node.declarations.map((declaration) => declaration.id.name));
      parts.statements.push(text.slice(previousEnd, node.end));
    }
    previousEnd = node.end;
  }
  const changing = parts.exports.find(([, local]) => variables.includes(local));
  if (changing)
    throw new Error(`${file} exports the variable ${changing[0]}, whose importers would not see it change.`);
  return { file, id, roots: new Set(), packages: new Set(), ...parts };
}

/**
 * Modules share a bundle if the same roots need them and they need the same large packages, so that no thread reads much
 * that it has no use for.
 */
function bundleOf({ file, roots, packages }) {
  const folder = posix.parse(file.split('/')[2]).name;
  const suffix = [...packages].sort().map((name) => `-with-${name}`);
  return `${BUNDLES}/${folder}-for-${[...roots].join('-')}${suffix.join('')}.js`;
}

function bundleText(bundle, modules) {
  const members = [...modules.values()].filter((module) => bundleOf(module) === bundle);
  const sources = new Set(members.flatMap(({ imports }) => imports.map(({ source }) => source)));
  const header = [];
  for (const source of sources) {
    const module = modules.get(source);
    if (module && bundleOf(module) !== bundle) {
      header.push(`import { ${module.id} } from '${specifierOf(bundleOf(module), bundle)}';`);
    } else if (!module && !isBuiltin(source)) {
      header.push(`import * as ${identifierOf(source)} from '${source}';`);
    }
  }
  return [...header, ONCE, ...members.map((module) => moduleText(module, modules))].join('\n');
}

function moduleText({ file, id, imports, exports, statements }, modules) {
  const bundle = bundleOf(modules.get(file));
  const body = statements
    .join('')
    .replaceAll('import.meta.url', `new URL('${specifierOf(file, bundle)}', import.meta.url).href`)
    .replace(/\bimport\("(\.[^"]+)"\)/g, (_, path) => `import("${specifierOf(resolved(path, file), bundle)}")`);
  return [
    `export const ${id} = once(() => {`,
    ...imports.map((declaration) => importText(declaration, modules)),
    body,
    `return { ${exports.map(([name, local]) => `${name}: ${local}`).join(', ')} };`,
    '});',
  ].join('\n');
}

function importText({ source, specifiers }, modules) {
  let exported = identifierOf(source);
  if (modules.has(source)) exported = `${modules.get(source).id}()`;
  if (isBuiltin(source)) exported = `globalThis.process.getBuiltinModule('${source}')`;
  const constants = specifiers.map(({ type, local, imported }) => {
    if (type === 'ImportSpecifier') return `${local.name} = ${exported}.${imported.name}`;
    const isPackageDefault = type === 'ImportDefaultSpecifier' && !isBuiltin(source);
    return `${local.name} = ${exported}${isPackageDefault ? '.default' : ''}`;
  });
  return constants.length > 0 ? `const ${constants.join(', ')};` : `${exported};`;
}

/** An export may be named by a reserved word, so each constant gets a prefix. */
function forwardingText(module) {
  const names = module.exports.map(([name]) => name);
  return [
    `import { ${module.id} } from '${specifierOf(bundleOf(module), module.file)}';`,
    `const { ${names.map((name) => `${name}: _${name}`).join(', ')} } = ${module.id}();`,
    `export { ${names.map((name) => `_${name} as ${name}`).join(', ')} };`,
  ].join('\n');
}

function resolved(specifier, importer) {
  return specifier.startsWith('.') ? posix.join(posix.dirname(importer), specifier) : specifier;
}

function specifierOf(file, importer) {
  return `./${posix.relative(posix.dirname(importer), file)}`;
}

function identifierOf(path) {
  return `$${path.replace(/\W/g, '_')}`;
}
