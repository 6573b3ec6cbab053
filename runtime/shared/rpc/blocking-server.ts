import type { MessagePort } from 'node:worker_threads';
import { reportOf } from '../errors.js';
import { prepareTransfer, Signal, type Reply, type Request, type Transfer } from './blocking-client.js';

export function wakeSlot(signals: Int32Array): void {
  Atomics.add(signals, Signal.Replies, 1);
  Atomics.notify(signals, Signal.Replies);
}

/** Answers a BlockingClient from `services`, an object of functions and async generators. */
export function serveBlocking(port: MessagePort, signals: Int32Array, services: object): void {
  const streams = new Map<number, AsyncGenerator>();

  function close(id: number): void {
    // Nobody is left to hear of an error in closing.
    streams
      .get(id)
      ?.return(undefined)
      .catch(() => {});
    streams.delete(id);
  }

  async function perform(request: Exclude<Request, { close: number }>): Promise<Omit<Reply, 'id'>> {
    if ('nextOf' in request) return (await streams.get(request.nextOf)?.next()) ?? { done: true };
    const result: unknown = Reflect.apply(Reflect.get(services, request.method), services, request.args);
    if (!(Symbol.asyncIterator in Object(result))) return { value: await result };
    streams.set(request.id, result as AsyncGenerator);
    return (result as AsyncGenerator).next();
  }

  port.on('message', async (request: Request) => {
    if ('close' in request) return close(request.close);
    try {
      const { value, done } = await perform(request);
      const transfer: Transfer = [];
      port.postMessage({ id: request.id, value: prepareTransfer(value, transfer), done } satisfies Reply, transfer);
    } catch (error) {
      port.postMessage({ id: request.id, error: reportOf(error) } satisfies Reply);
    }
    wakeSlot(signals);
  });
  port.on('close', () => [...streams.keys()].forEach(close));
  port.unref();
}
