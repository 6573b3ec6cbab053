// A live page holds one request open, as a stream of server-sent events, and gets its last state through it. Polling
// could not do that, since the server ends with the program.
import type { ServerResponse } from 'node:http';
import { hideSecrets } from '../../shared/log/secrets.js';

/** A browser opens at most six connections to a server, and its tabs need some of them to refresh. */
const MAX_STREAMS = 4;
/** An unfinished write keeps the process alive, so a reader that takes nothing is cut off after this time. */
const WRITE_TIMEOUT_MS = 2000;

export class FinalPages {
  private readonly streams = new Map<ServerResponse, () => string>();

  get isEmpty(): boolean {
    return this.streams.size === 0;
  }

  /** `render` gives the page as it is at the time of the call. */
  add(response: ServerResponse, render: () => string): void {
    // The last header keeps nginx from holding events back.
    response.writeHead(200, {
      'content-type': 'text/event-stream',
      'cache-control': 'no-store',
      'x-accel-buffering': 'no',
    });
    response.write(': The page follows when the application ends.\n\n');
    response.on('close', () => this.streams.delete(response));
    this.streams.set(response, render);
    if (this.streams.size <= MAX_STREAMS) return;
    const [oldest] = this.streams.keys();
    this.streams.delete(oldest);
    oldest.end('event: evicted\ndata:\n\n');
  }

  /** Sends each page before it returns, since the process may be exiting. */
  send(): void {
    for (const [response, render] of this.streams) {
      // Without the explicit cork, Node would hold the bytes until the next tick.
      response.cork();
      response.write(`data: ${JSON.stringify(hideSecrets(render()))}\n\n`);
      response.uncork();
      const cutOffIfStuck = () => {
        if (response.writableLength > 0) response.destroy();
      };
      setTimeout(cutOffIfStuck, WRITE_TIMEOUT_MS).unref();
    }
  }
}
