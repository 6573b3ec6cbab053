import type { Socket } from 'node:net';
import { Command } from 'ioredis';
import type { RedisClient } from './dial.js';

/**
 * This command shares one system call with all others of the same tick, and writes its value to the socket uncopied.
 * ioredis would copy the value into a new buffer, and its own pipelines copy it once more.
 *
 * `toWritable` is internal to ioredis, so package.json pins the exact version.
 */
class CorkedCommand extends Command {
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

/** Sends a command. Strings in the reply are Buffers. */
export function send<Reply>(client: RedisClient, name: string, ...args: (string | number | Buffer)[]): Promise<Reply> {
  return client.sendCommand(new CorkedCommand(name, args)) as Promise<Reply>;
}
