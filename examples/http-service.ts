// Asks a service for prices, fifty products a call. Usage: brazier run http-service.ts URL PRODUCTS
// The service takes a POST of product ids as JSON, and answers with their prices in cents.
import { SparkContext } from 'brazier';

const [url, products] = process.argv.slice(2);
if (!url || !products) throw new Error('Usage: brazier run http-service.ts URL PRODUCTS');
await using sc = await SparkContext.create({ appName: 'http-service' });

const prices = sc.range(0, Number(products)).mapBatchesAsync(
  async (ids, { signal }) => {
    const response = await fetch(url, { method: 'POST', body: JSON.stringify(ids), signal });
    if (!response.ok) throw new Error(`${url} answered ${response.status}: ${await response.text()}`);
    return (await response.json()) as number[];
  },
  { batchSize: 50, concurrency: 4, retries: 3, timeoutMs: 30_000, ratePerSecond: 100 },
);

console.log(`Total: ${await prices.sum()} cents`);
