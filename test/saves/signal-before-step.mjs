// With SIGNAL set, a program sends itself that signal before the STEPth change whose description matches STEP_PATTERN.
// The count begins at the first change whose description contains FIRST_STEP.
import { promises } from 'node:fs';
import http from 'node:http';
import { syncBuiltinESMExports } from 'node:module';

const { SIGNAL, STEP = '1', STEP_PATTERN = '', FIRST_STEP = '' } = process.env;
let steps = 0;

function beforeChange(description) {
  if (!SIGNAL || !new RegExp(STEP_PATTERN).test(description)) return;
  if (steps === 0 && !description.includes(FIRST_STEP)) return;
  steps++;
  if (steps !== Number(STEP)) return;
  console.log(description);
  process.kill(process.pid, SIGNAL);
}

/** Counts the changes to some local folders and to S3. It gives the function that counts any other. */
export function signalBeforeStep(folders) {
  for (const name of ['rename', 'rm', 'rmdir', 'mkdir', 'writeFile']) {
    const original = promises[name];
    promises[name] = (path, ...rest) => {
      const isCounted = folders.some((folder) => String(path).startsWith(folder));
      if (isCounted) beforeChange(`${name} ${path} ${name === 'rename' ? rest[0] : ''}`);
      return original(path, ...rest);
    };
  }
  const { request } = http;
  http.request = (options, ...rest) => {
    if (['POST', 'DELETE'].includes(options.method) || options.path.includes('PutObject')) {
      beforeChange(`${options.method} ${options.path}`);
    }
    return request(options, ...rest);
  };
  syncBuiltinESMExports();
  return beforeChange;
}
