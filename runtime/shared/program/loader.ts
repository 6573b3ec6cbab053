import Module from 'node:module';
import { isUserFile, ownEntryFile } from './files.js';
import { isRelative, resolveUserImport } from './resolve.js';

/** Node has these members, but its types for version 20 do not. */
const internals = Module as unknown as {
  registerHooks?: (hooks: object) => void;
  _resolveFilename: (request: string, parent?: { filename?: string | null }, ...rest: unknown[]) => string;
};

let installation: Promise<void> | undefined;

/** From here on, this thread imports TypeScript, follows tsconfig.json, and takes `brazier` to be the running copy. */
export function installLoader(): Promise<void> {
  installation ??= install();
  return installation;
}

async function install(): Promise<void> {
  process.setSourceMapsEnabled(true);
  if (internals.registerHooks) internals.registerHooks({ ...(await import('./hooks.js')) });
  else Module.register('./hooks.js', import.meta.url);
  redirectRequire();
}

/** The hooks of Node 20 do not see `require`. */
function redirectRequire(): void {
  const resolveFilename = internals._resolveFilename;
  internals._resolveFilename = function (request, parent, ...rest) {
    const importer = parent?.filename ?? '';
    const aliased = isUserFile(importer) && !isRelative(request) ? resolveUserImport(request, importer) : undefined;
    return ownEntryFile(request) ?? aliased ?? resolveFilename.call(this, request, parent, ...rest);
  };
}
