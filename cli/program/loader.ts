import Module from 'node:module';
import { fileURLToPath } from 'node:url';
import { OWN_ENTRY } from '../own-package.js';

/** What Node has, but its types for version 20 do not. */
const internals = Module as unknown as {
  registerHooks?: (hooks: object) => void;
  _resolveFilename: (request: string, ...rest: unknown[]) => string;
};

/** From here on, this thread imports TypeScript, and `brazier` is the running copy. */
export async function installLoader(): Promise<void> {
  // First, because every import is slower once it passes through hooks.
  await import('../../runtime/index.js');
  process.setSourceMapsEnabled(true);
  if (internals.registerHooks) internals.registerHooks({ ...(await import('./hooks.js')) });
  else Module.register('./hooks.js', import.meta.url);
  redirectRequire();
}

/** The hooks of Node 20 do not see `require`. */
function redirectRequire(): void {
  const resolveFilename = internals._resolveFilename;
  internals._resolveFilename = function (request, ...rest) {
    return request === 'brazier' ? fileURLToPath(OWN_ENTRY) : resolveFilename.call(this, request, ...rest);
  };
}
