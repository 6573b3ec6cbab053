import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Application, Converter, ReflectionKind, TSConfigReader, TypeScript } from 'typedoc';
import { ROOT } from '../setup.mjs';

/** Listeners with a higher priority run first. */
const BEFORE_PLUGINS = 1e10;
/** A declaration lists its inherited members itself, so these links to its relatives are not followed. */
const INHERITANCE_LINKS = new Set(['extendedBy', 'extendedTypes', 'implementedBy', 'implementedTypes']);

/** Lists what users can import, such as `{ name: 'brazier', source: 'runtime/index.ts' }`. */
export function entryPoints() {
  const { exports } = JSON.parse(readFileSync(join(ROOT, 'package.json'), 'utf8'));
  const modules = Object.entries(exports).filter(([, target]) => target.types);
  return modules.map(([path, target]) => ({
    name: join('brazier', path),
    source: target.types.replace('./dist/', '').replace('.d.ts', '.ts'),
  }));
}

/** Reads the public API with TypeDoc. Types that are not exported, but that public methods take or return, count too. */
export async function readPublicApi() {
  const entries = entryPoints();
  const typedoc = await Application.bootstrapWithPlugins(
    {
      entryPoints: entries.map(({ source }) => join(ROOT, source)),
      tsconfig: join(ROOT, 'scripts/reference/tsconfig.json'),
      plugin: ['typedoc-plugin-missing-exports'],
      placeInternalsInOwningModule: true,
      alwaysCreateEntryPointModule: true,
      excludeExternals: true,
      excludeInternal: true,
      excludeProtected: true,
      disableSources: true,
      skipErrorChecking: true,
      readme: 'none',
      logLevel: 'Error',
      sort: ['source-order'],
    },
    [new TSConfigReader()],
  );
  let exported = [];
  const noteExports = ({ project }) => {
    exported = topLevelOf(project);
  };
  typedoc.converter.on(Converter.EVENT_RESOLVE_BEGIN, noteExports, BEFORE_PLUGINS);
  const internals = [];
  typedoc.converter.on(Converter.EVENT_CREATE_DECLARATION, (context, reflection) => {
    if (isInternalParameterProperty(context.getSymbolFromReflection(reflection))) internals.push(reflection);
  });
  const project = await typedoc.convert();
  if (!project) throw new Error('TypeDoc could not read the source.');
  for (const reflection of internals) project.removeReflection(reflection);
  removeUnreachable(typedoc, project, exported);
  return project;
}

/** TypeDoc misses the `@internal` of a parameter property that shares its line with the constructor's start. */
function isInternalParameterProperty(symbol) {
  const node = symbol?.valueDeclaration;
  return node !== undefined && TypeScript.isParameter(node) && node.getFullText().includes('@internal');
}

function topLevelOf(project) {
  return project.children.flatMap((module) => module.children ?? []);
}

/** The plugin also adds the types of private and internal members, which no user can reach. */
function removeUnreachable(typedoc, project, exported) {
  const modules = typedoc.serializer.projectToObject(project, ROOT).children;
  const declarations = new Map(modules.flatMap((module) => module.children).map((each) => [each.id, each]));
  const reachable = new Set(exported.map(({ id }) => id));
  for (const id of reachable) {
    for (const target of targetsIn(declarations.get(id))) {
      // A type may be derived from a constant with `typeof`, which does not make the constant public.
      if (declarations.get(target)?.kind !== ReflectionKind.Variable) reachable.add(target);
    }
  }
  for (const reflection of topLevelOf(project)) {
    if (!reachable.has(reflection.id)) project.removeReflection(reflection);
  }
}

/** Lists the ids of the types that a serialized declaration refers to. */
function targetsIn(value) {
  if (typeof value !== 'object' || value === null) return [];
  if (value.type === 'reference' && typeof value.target === 'number')
    return [value.target, ...targetsIn(value.typeArguments)];
  const parts = Object.entries(value).filter(([name]) => !INHERITANCE_LINKS.has(name));
  return parts.flatMap(([, part]) => targetsIn(part));
}
