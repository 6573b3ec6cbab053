import type { RedisClient } from './dial.js';

/**
 * A session is the life of one client. When it ends, it rejects whatever still waits, since ioredis never settles a
 * command that a Cluster redirects while its client disconnects.
 */
export class RedisSession {
  /** This is true once connecting has failed, or either side has closed the connection. */
  hasEnded = false;
  private readonly waiting = new Set<(error: unknown) => void>();

  constructor(private readonly client: Promise<RedisClient>) {
    client.then(
      // The client first rejects its own commands, with better causes than ours.
      (connected) => connected.once('end', () => setImmediate(() => this.end())),
      () => {
        this.hasEnded = true;
      },
    );
  }

  run<T>(commands: (client: RedisClient) => Promise<T>): Promise<T> {
    return new Promise((resolve, reject) => {
      this.waiting.add(reject);
      void this.client
        .then(commands)
        .then(resolve, reject)
        .finally(() => this.waiting.delete(reject));
    });
  }

  end(cause: unknown = new Error('Connection is closed.')): void {
    if (this.hasEnded) return;
    this.hasEnded = true;
    for (const reject of this.waiting) reject(cause);
    this.client.then(
      (connected) => connected.disconnect(),
      () => {},
    );
  }
}
