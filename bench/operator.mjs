// The operator's latency and throughput on the test cluster, which must be up, and is best taken down afterwards.
// Usage: npm run cluster -- exec node bench/operator.mjs
import { KubernetesClient } from '../dist/operator/kubernetes/client.js';
import { PODS } from '../dist/operator/kubernetes/kinds.js';
import { APPLICATIONS } from '../dist/operator/resources/kinds.js';
import { installChart } from '../scripts/cluster/cluster.mjs';
import { waitFor } from '../scripts/cluster/commands.mjs';
import { SYSTEM_NAMESPACE } from '../scripts/cluster/state.mjs';
import { median } from './median.mjs';

const RUNS = 7;
const FLOOD = 2000;
const SUBMITTERS = 8;
const namespace = 'default';
const client = KubernetesClient.load();
const small = { coreRequest: '100m', memory: '512m' };
const source = `import { SparkContext } from 'brazier';
  const sc = await SparkContext.create();
  await sc.range(0, 1000).count();
  await sc.stop();`;

/** Gives a function that resolves to the time at which an object first met the condition. */
async function timesOf(kind, condition) {
  const times = new Map();
  const { resourceVersion } = await client.list(kind, { namespace });
  void (async () => {
    for await (const { object } of client.watch(kind, { namespace }, resourceVersion)) {
      if (condition(object) && !times.has(object.metadata.name)) times.set(object.metadata.name, performance.now());
    }
  })();
  return (name) => waitFor(name, () => times.get(name));
}

function create(name, driver = {}) {
  return client.create(APPLICATIONS, {
    metadata: { name, namespace },
    spec: { source, driver: { ...small, ...driver }, executor: small },
  });
}

async function measureLatency() {
  const created = await timesOf(PODS, () => true);
  const completed = await timesOf(APPLICATIONS, ({ status }) => status?.phase === 'Succeeded');
  const [toPod, toEnd] = [[], []];
  for (let run = 0; run < RUNS; run++) {
    const began = performance.now();
    const { metadata } = await create(`trivial-${run}`);
    toPod.push((await created(`${metadata.name}-driver`)) - began);
    toEnd.push((await completed(metadata.name)) - began);
    await client.delete(APPLICATIONS, metadata);
    await waitFor('the pods to go', async () => (await client.list(PODS, { namespace })).items.length === 0);
  }
  console.log(`To the driver pod: ${median(toPod)} ms. To Complete: ${median(toEnd)} ms.`);
}

async function measureThroughput() {
  await installChart('admission.checkNodes=false');
  const created = await timesOf(PODS, () => true);
  // No scheduler has this name, so the pods never start.
  const never = { template: { spec: { schedulerName: 'none' } } };
  await create('first', never);
  await created('first-driver');

  const names = Array.from({ length: FLOOD }, (_, i) => `flood-${i}`);
  const unsent = names.values();
  const began = performance.now();
  const submit = async () => {
    for (const name of unsent) await create(name, never);
  };
  await Promise.all(Array.from({ length: SUBMITTERS }, submit));
  let ended = began;
  for (const name of names) ended = Math.max(ended, await created(`${name}-driver`));
  console.log(`${Math.round((FLOOD * 60_000) / (ended - began))} applications a minute.`);

  const { items } = await client.list(PODS, {
    namespace: SYSTEM_NAMESPACE,
    labelSelector: 'app.kubernetes.io/component=operator',
  });
  const metrics = await (await fetch(`http://${items[0].status.podIP}:8080/metrics`)).text();
  console.log(
    `The operator holds ${Math.round(/^brazier_operator_resident_memory_bytes (\d+)/m.exec(metrics)[1] / 2 ** 20)} MB.`,
  );
}

await measureLatency();
await measureThroughput();
process.exit();
