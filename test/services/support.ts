import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';

/**
 * Starts an HTTP service on loopback that ends with the test. `answer` gets each request's body, and gives
 * `{ status, headers, body }`. `requests` lists the bodies so far.
 */
export async function startService(answer) {
  const requests = [];
  const server = createServer(async (request, response) => {
    const received = await json(request).catch(() => undefined);
    if (received === undefined) return;
    requests.push(received);
    const { status = 200, headers = {}, body = null } = await answer(received);
    response.writeHead(status, headers).end(JSON.stringify(body));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => {
    server.closeAllConnections();
    server.close();
  });
  return { url: `http://127.0.0.1:${server.address().port}`, requests };
}

/** Returns a function for tasks that posts its input, and fails as API clients do. */
export function clientOf({ url }) {
  return async (input, { signal }) => {
    const response = await fetch(url, { method: 'POST', body: JSON.stringify(input), signal });
    const { ok, status, headers } = response;
    const body = await response.json();
    if (!ok) throw Object.assign(new Error(`HTTP ${status}`), { status, headers });
    return body;
  };
}

export const retryIf = (error) => error.status !== 400;
export const range = (length) => Array.from({ length }, (_, index) => index);
export const sorted = (numbers) => numbers.toSorted((a, b) => a - b);
export const doubled = (batch) => ({ body: batch.map((n) => n * 2) });
