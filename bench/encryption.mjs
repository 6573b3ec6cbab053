// Measures what encryption costs: the sort job on a local cluster, with and without TLS to Redis and on all links.
// Usage: node bench/encryption.mjs [SCALE=1] [RUNS=7]
import { execFileSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { tsImport } from 'tsx/esm/api';
import { program } from '../scripts/programs.mjs';
import { inputsFor } from './engines.mjs';
import { median } from './median.mjs';

const { freePort, startRedis } = await tsImport('../test/support/redis.ts', import.meta.url);

const MASTER = 'local-cluster[2,1,2048]';
const MOST_COST_PERCENT = 10;
const [scale = '1', runs = '7'] = process.argv.slice(2);
const data = inputsFor(scale, '1');
const folder = mkdtempSync(join(tmpdir(), 'brazier-bench-'));
const [key, certificate] = [join(folder, 'key.pem'), join(folder, 'certificate.pem')];

function secondsOfSort(conf, env) {
  const out = join(folder, 'out');
  rmSync(out, { recursive: true, force: true });
  const jobs = fileURLToPath(new URL('jobs.mjs', import.meta.url));
  const args = [jobs, 'sort', data, out, MASTER, JSON.stringify({ 'spark.ui.enabled': false, ...conf })];
  return JSON.parse(execFileSync(process.execPath, args, { env: { ...process.env, ...env } })).seconds;
}

const request = 'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=redis';
const output = ['-addext', 'subjectAltName=IP:127.0.0.1', '-keyout', key, '-out', certificate];
execFileSync(program('openssl'), [...request.split(' '), ...output], { stdio: 'pipe' });
const tlsPort = await freePort();
// These are the options that the chart gives its Redis.
const tls = ['--tls-auth-clients', 'no', '--tls-ciphersuites', 'TLS_AES_128_GCM_SHA256'];
const files = ['--tls-cert-file', certificate, '--tls-key-file', key];
const redis = await startRedis({ args: ['--tls-port', String(tlsPort), ...tls, ...files] });
try {
  const withTls = {
    'spark.redis.url': `rediss://127.0.0.1:${tlsPort}`,
    'spark.redis.tls.ca': readFileSync(certificate, 'utf8'),
  };
  const [plain, encrypted] = [[], []];
  // The two take turns, so that a change in the machine's load touches both.
  for (let run = 0; run < Number(runs); run++) {
    plain.push(secondsOfSort({ 'spark.redis.url': redis.url }, {}));
    encrypted.push(secondsOfSort(withTls, { BRAZIER_ENCRYPTION: 'tls' }));
  }
  const percent = (median(encrypted) / median(plain) - 1) * 100;
  console.log(`Plain: ${median(plain).toFixed(2)} s. Encrypted: ${median(encrypted).toFixed(2)} s.`);
  console.log(`Encryption costs ${percent.toFixed(1)}%, and should cost under ${MOST_COST_PERCENT}%.`);
  if (percent >= MOST_COST_PERCENT) process.exitCode = 1;
} finally {
  await redis.stop();
  rmSync(folder, { recursive: true });
}
