// Finds the lines at which a program configures, on the driver alone, a package or a module that its tasks use.
import { readFileSync } from 'node:fs';
import { basename } from 'node:path';
import { outlineOf, type Effect } from '../program/outline.js';
import { resolveUserImport } from '../program/resolve.js';
import { formatSite, type CallSite } from './call-site.js';
import type { Captured } from './captured.js';
import { libraryImportedAs, libraryOf, packageNameIn } from './packages.js';
import { userModules } from './user-modules.js';

/** Executors load their own copy of a dependency, which is a package or a file of the user's. */
interface Dependency {
  /** This is the folder of the package, or the file. */
  path: string;
  /** A file that imports the dependency holds this text. */
  mention: string;
}

/** A module's own client is called for many reasons, such as to close it, so only these names count as set-up. */
const SETUP_NAME = /^(set|init|config|register|use|extend|add|enable|disable|load)/;
const LOOP_NAME = /^(forEach|each|times)$/;
const ADVICE = 'Executors have their own copy, so move any set-up into sc.setup(() => …).';

/** Checks each dependency once, so that no warning is repeated. */
export class LostSetupFinder {
  private readonly checked = new Set<string>();

  warningsFor(captured: Captured): string[] {
    const dependencies = dependenciesOf(captured).filter(({ path }) => !this.checked.has(path));
    if (dependencies.length === 0) return [];
    for (const { path } of dependencies) this.checked.add(path);

    // Executors run the top level of the modules that they load, so what those configure is not lost.
    const loadedFiles = loadedFilesOf(captured);
    const programFiles = new Set(userModules().map(([file]) => file));
    const driverOnlyFiles = [...programFiles].filter((file) => !loadedFiles.includes(file));
    return driverOnlyFiles.flatMap((file) =>
      setupsIn(file, dependencies).map((effect) => warningOf(effect, file, captured.site)),
    );
  }
}

function loadedFilesOf({ modules = [] }: Captured): string[] {
  return modules.flatMap(({ files }) => files);
}

function dependenciesOf(captured: Captured): Dependency[] {
  const origins = [captured, ...(captured.standIns ?? [])].flatMap((each) => each.origins ?? []);
  const packages = origins.flatMap(({ file }) => libraryOf(file) ?? []);
  return [
    ...packages.map(({ folder, name }) => ({ path: folder, mention: name })),
    ...loadedFilesOf(captured).map((file) => ({ path: file, mention: basename(file).replace(/(^index)?\.\w+$/, '') })),
  ];
}

function setupsIn(file: string, dependencies: Dependency[]): Effect[] {
  // Compiling a file takes a process, so its text is searched first.
  const text = readFileSync(file, 'utf8');
  if (!dependencies.some(({ mention }) => text.includes(mention))) return [];
  const isDependency = (found: string | undefined) => dependencies.some(({ path }) => path === found);
  return effectsIn(file).filter((effect) => {
    const lastName = effect.path.at(-1) ?? '';
    const userFile = resolveUserImport(effect.specifier, file);
    if (userFile) return isDependency(userFile) && (effect.kind === 'assignment' || SETUP_NAME.test(lastName));
    const name = packageNameIn(effect.specifier);
    return name !== undefined && isDependency(libraryImportedAs(name, file)?.folder) && !LOOP_NAME.test(lastName);
  });
}

function effectsIn(file: string): Effect[] {
  try {
    return outlineOf(file).effects;
  } catch {
    // The program's own loader may accept syntax that Brazier's does not, and that must not stop the program.
    return [];
  }
}

function warningOf({ kind, path, specifier, line }: Effect, file: string, user: CallSite): string {
  const actions = {
    import: `imports ${specifier}`,
    call: `calls ${path.join('.')}`,
    assignment: `sets ${path.join('.')}`,
  };
  const problem = `${formatSite({ file, line })} ${actions[kind]} on the driver only`;
  return `${problem}, and the function at ${formatSite(user)} uses ${specifier} in tasks. ${ADVICE}`;
}
