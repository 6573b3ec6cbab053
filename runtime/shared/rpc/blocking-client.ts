// A slot calls its executor's I/O thread through this client. Calls block, since users iterate partitions
// synchronously.
import { MessagePort, receiveMessageOnPort } from 'node:worker_threads';
import { BrazierError, errorOf, type ErrorReport } from '../errors.js';

/** These are the indexes of the integers that a slot shares with the I/O thread. */
export const Signal = { Replies: 0, KilledTask: 1, HeapKibibytes: 2, NextSequenceNumber: 3 } as const;

/** A message moves these to the other thread, and copies all else. */
export type Transfer = (ArrayBuffer | MessagePort)[];

export type Request =
  { id: number; method: string; args: unknown[] } | { id: number; nextOf: number } | { close: number };

export interface Reply {
  id: number;
  value?: unknown;
  done?: boolean;
  error?: ErrorReport;
}

type Arguments<Method> = Method extends (...args: infer A) => unknown ? A : never;
type Result<Method> = Method extends (...args: never) => infer R ? Awaited<R> : never;
type Item<Method> = Method extends (...args: never) => AsyncIterable<infer I> ? I : never;

/**
 * Calls the I/O thread's services. Bytes that are an argument or a result are transferred, not copied, so the sender
 * must not use them again.
 */
export interface Blocking<Services> {
  throwIfKilled(): void;
  readonly killed: boolean;
  call<M extends keyof Services>(method: M, ...args: Arguments<Services[M]>): Result<Services[M]>;
  /** Starts a call, and returns the function that waits for it. */
  start<M extends keyof Services>(method: M, ...args: Arguments<Services[M]>): () => Result<Services[M]>;
  /** Iterates a service that is an async generator, a few items ahead of the caller. */
  stream<M extends keyof Services>(method: M, ...args: Arguments<Services[M]>): Generator<Item<Services[M]>>;
}

const PREFETCH = 3;

/**
 * Adds the buffer of a byte array to `transfer`, and returns the value to send. A view of part of a buffer is copied
 * first, since otherwise the whole buffer would be.
 */
export function prepareTransfer(value: unknown, transfer: Transfer): unknown {
  if (value instanceof MessagePort) transfer.push(value);
  if (!(value instanceof Uint8Array) || value.buffer instanceof SharedArrayBuffer) return value;
  const whole = value.byteLength === value.buffer.byteLength ? value : new Uint8Array(value);
  if (whole.byteLength > 0) transfer.push(whole.buffer as ArrayBuffer);
  return whole;
}

export class BlockingClient<Services> implements Blocking<Services> {
  /** Counts the milliseconds spent waiting for replies. */
  waited = 0;
  private taskId = -1;
  private nextId = 0;
  private readonly replies = new Map<number, Reply | undefined>();
  private readonly streams = new Set<number>();
  /** A busy task looks for a kill between its batches, and this is called each time. */
  onKillCheck?: () => void;

  constructor(
    private readonly port: MessagePort,
    private readonly signals: Int32Array,
  ) {}

  beginTask(taskId: number): void {
    this.taskId = taskId;
  }

  /** Drops whatever the task left unread. */
  endTask(): void {
    for (const stream of this.streams) this.close(stream);
    if (this.replies.size > 0) this.replies.clear();
  }

  get killed(): boolean {
    return Atomics.load(this.signals, Signal.KilledTask) === this.taskId;
  }

  throwIfKilled(): void {
    this.onKillCheck?.();
    if (this.killed) throw new BrazierError('TASK_KILLED', 'The task was killed.');
  }

  call<M extends keyof Services>(method: M, ...args: Arguments<Services[M]>): Result<Services[M]> {
    return this.start(method, ...args)();
  }

  start<M extends keyof Services>(method: M, ...args: Arguments<Services[M]>): () => Result<Services[M]> {
    const id = this.invoke(method, args);
    return () => this.wait(id).value as Result<Services[M]>;
  }

  *stream<M extends keyof Services>(method: M, ...args: Arguments<Services[M]>): Generator<Item<Services[M]>> {
    const stream = this.invoke(method, args);
    this.streams.add(stream);
    const ahead = [stream];
    try {
      for (;;) {
        while (ahead.length < PREFETCH) ahead.push(this.send((id) => ({ id, nextOf: stream })));
        const { done, value } = this.wait(ahead.shift()!);
        if (done) return;
        yield value as Item<Services[M]>;
      }
    } finally {
      for (const id of ahead) this.replies.delete(id);
      this.close(stream);
    }
  }

  private invoke(method: keyof Services, given: unknown[]): number {
    const transfer: Transfer = [];
    const args = given.map((argument) => prepareTransfer(argument, transfer));
    return this.send((id) => ({ id, method: String(method), args }), transfer);
  }

  private send(request: (id: number) => Request, transfer?: Transfer): number {
    const id = this.nextId;
    this.nextId++;
    this.replies.set(id, undefined);
    this.port.postMessage(request(id), transfer);
    return id;
  }

  private close(stream: number): void {
    if (this.streams.delete(stream)) this.port.postMessage({ close: stream } satisfies Request);
  }

  private wait(id: number): Reply {
    for (;;) {
      // The counter is read before the port, so that a reply which comes between the two ends the wait at once.
      const seen = Atomics.load(this.signals, Signal.Replies);
      this.throwIfKilled();
      this.receive();
      const reply = this.replies.get(id);
      if (reply) {
        this.replies.delete(id);
        if (reply.error) throw errorOf(reply.error);
        return reply;
      }
      const startedAt = performance.now();
      Atomics.wait(this.signals, Signal.Replies, seen);
      this.waited += performance.now() - startedAt;
    }
  }

  private receive(): void {
    for (let got = receiveMessageOnPort(this.port); got; got = receiveMessageOnPort(this.port)) {
      const reply = got.message as Reply;
      if (this.replies.has(reply.id)) this.replies.set(reply.id, reply);
    }
  }
}
