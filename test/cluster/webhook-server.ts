// Usage: HOST. This admission webhook refuses real creates that a dry run lets through, and prints its clientConfig.
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:https';
import { json } from 'node:stream/consumers';

const [host] = process.argv.slice(2);
const request = 'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=webhook -keyout -';
const pem = execFileSync('openssl', [...request.split(' '), '-addext', `subjectAltName=IP:${host}`], { stdio: 'pipe' });

/** This is more than one create retries by itself. */
const CONFLICTS = 7;
const conflicts = { Secret: 0, Pod: 0 };

function refusalOf({ kind, metadata: { labels } }) {
  if (labels['brazier.dev/application'] === 'conflicted' && conflicts[kind] < CONFLICTS) {
    conflicts[kind]++;
    return { code: 409, reason: 'Conflict', message: 'the quota has been modified' };
  }
  const isFirstExecutor = labels['brazier.dev/role'] === 'executor' && labels['brazier.dev/attempt'] === '1';
  if (labels['brazier.dev/application'] === 'refused' && isFirstExecutor) {
    return { code: 403, reason: 'Forbidden', message: 'no executors today' };
  }
  return undefined;
}

const server = createServer({ key: pem, cert: pem }, async (incoming, response) => {
  const { apiVersion, kind, request } = await json(incoming);
  const status = request.dryRun ? undefined : refusalOf(request.object);
  response.setHeader('content-type', 'application/json');
  response.end(JSON.stringify({ apiVersion, kind, response: { uid: request.uid, allowed: !status, status } }));
});
await once(server.listen(0, host), 'listening');
console.log(JSON.stringify({ url: `https://${host}:${server.address().port}`, caBundle: pem.toString('base64') }));
