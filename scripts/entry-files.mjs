// Writes the files that package.json exports. Each gives the exports of one entry module of the runtime. Within a
// sandbox such as Jest's, it takes them from a copy of Brazier that Node loads outside that sandbox.
import { writeFileSync } from 'node:fs';

const loaderCode = (
  entry,
  filename,
) => `const realGlobal = process.getBuiltinModule('node:vm').runInThisContext('globalThis');
const isSandbox = realGlobal.Object !== Object;
function loadOutside(sandboxRequire) {
  const realRequire = realGlobal.process.getBuiltinModule('node:module').createRequire(${filename});
  const sandbox = { global: globalThis, require: sandboxRequire };
  if (isSandbox) realRequire('./shared/closure/jest-sandbox.js').enterSandbox(sandbox);
  return realRequire('./${entry}.js');
}`;

const bundleCheckCode = (isBundled) => `if (${isBundled}) {
  const message = 'Brazier cannot run from inside a bundle. Keep packages external when you bundle (--packages=external).';
  throw Object.assign(new Error(message), { name: 'BrazierError', code: 'BUNDLED' });
}`;

/** `entry` is the name of a module in dist/runtime, and `names` are its exports. */
export function writeEntryFiles(entry, names) {
  const esModule = `import './bundle-check.mjs';
import { createRequire } from 'node:module';
import * as here from './${entry}.js';
${loaderCode(entry, 'import.meta.url')}
export const { ${names.join(', ')} } = isSandbox ? loadOutside(createRequire(import.meta.url)) : here;
`;
  const commonJs = `${bundleCheckCode("typeof __filename !== 'string' || !__filename.endsWith('.entry.cjs')")}
${loaderCode(entry, '__filename')}
module.exports = Object.defineProperty({ ...loadOutside(require) }, '__esModule', { value: true });
`;
  // This check is a module of its own, so that it runs before the modules that would fail in a bundle.
  writeFileSync('dist/runtime/bundle-check.mjs', bundleCheckCode("!import.meta.url?.includes('/bundle-check.mjs')"));
  writeFileSync(`dist/runtime/${entry}.entry.mjs`, esModule);
  writeFileSync(`dist/runtime/${entry}.entry.cjs`, commonJs);
}
