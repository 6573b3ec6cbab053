import type { Socket } from 'node:net';
import { Command } from 'ioredis';
import type { RedisClient } from './redis-dial.js';

/**
 * A command that shares one system call with all others of the same tick, and whose value goes to the socket as it
 * is. ioredis would copy the value into a new buffer, and its own pipelines copy it once more.
 */
class GatheredCommand extends Command {
  override toWritable(socket: Socket): string | Buffer {
    if (socket.writableCorked === 0) {
      socket.cork();
      process.nextTick(() => socket.uncork());
    }
    const value = this.args.at(-1);
    if (!Buffer.isBuffer(value)) return super.toWritable(socket);
    const words = [this.name, ...this.args.slice(0, -1)].map(String);
    const head = words.map((word) => `$${Buffer.byteLength(word)}\r\n${word}\r\n`).join('');
    socket.write(`*${words.length + 1}\r\n${head}$${value.length}\r\n`);
    socket.write(value);
    return '\r\n';
  }
}

/** Strings in the reply are Buffers. */
export function send<Reply>(client: RedisClient, name: string, ...args: (string | number | Buffer)[]): Promise<Reply> {
  return client.sendCommand(new GatheredCommand(name, args)) as Promise<Reply>;
}
