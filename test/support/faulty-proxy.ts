import { once } from 'node:events';
import { createServer, request } from 'node:http';
import { onTestFinished } from 'vitest';

const SLOW_DOWN = '<Error><Code>SlowDown</Code><Message>Please reduce your request rate.</Message></Error>';

/**
 * Starts an HTTP proxy on loopback in front of `endpoint`. For each request, `faultOf` may return 'busy' for S3's 503,
 * or the number of bytes after which the answer breaks off.
 */
export async function startFaultyProxy(endpoint, faultOf) {
  const server = createServer(async (incoming, outgoing) => {
    const fault = await faultOf(incoming);
    if (fault === 'busy') return incoming.resume().on('end', () => outgoing.writeHead(503).end(SLOW_DOWN));
    const { method, headers, url } = incoming;
    const forwarded = request(endpoint, { method, headers, path: url }, async (answer) => {
      outgoing.writeHead(answer.statusCode, answer.headers);
      const body = Buffer.concat(await answer.toArray());
      if (fault < body.length) outgoing.write(body.subarray(0, fault), () => outgoing.socket.end());
      else outgoing.end(body);
    });
    incoming.pipe(forwarded.on('error', () => outgoing.destroy()));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}`;
}
