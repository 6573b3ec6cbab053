// Tells the user's files from Brazier's own and from those of packages.
import { realpathSync } from 'node:fs';
import { isAbsolute, join, sep } from 'node:path';
import { fileURLToPath } from 'node:url';

/** This is the folder of Brazier's runtime, with a separator at its end. */
export const RUNTIME_FOLDER = fileURLToPath(new URL('../..', import.meta.url));

const CLI_FOLDER = join(RUNTIME_FOLDER, '../cli/');
/** Kubernetes keeps the files of a ConfigMap or a Secret in a folder that is named after the time of the mount. */
const MOUNT_FOLDER = /\/\.\.\d{4}(_\d\d){5}\.\d+(?=\/)/;

const OWN_ENTRIES = new Map([
  ['brazier', 'index.js'],
  ['brazier/sql', 'sql.js'],
]);

/** Returns the file of the running copy of Brazier that an import names, if it names one. */
export function ownEntryFile(specifier: string): string | undefined {
  const entry = OWN_ENTRIES.get(specifier);
  return entry && join(RUNTIME_FOLDER, entry);
}

export function isUserFile(file: string): boolean {
  if (!isAbsolute(file) || file.includes(`${sep}node_modules${sep}`)) return false;
  return !file.startsWith(RUNTIME_FOLDER) && !file.startsWith(CLI_FOLDER);
}

/** Returns the path of a script, which V8 names by its path or by its URL. */
export function pathOf(script: string): string {
  const path = script.startsWith('file:') ? fileURLToPath(script) : script;
  return path.replace(MOUNT_FOLDER, '');
}

/** Follows symbolic links, except that of a mounted ConfigMap, whose target differs from pod to pod. */
export function realPathOf(file: string): string {
  return pathOf(realpathSync(file));
}
