/** A link is one end of an ordered connection. Messages that arrive before `listen` wait for it. */
export interface Link<In, Out> {
  send(message: Out): void;
  listen(onMessage: (message: In) => void, onClose: () => void): void;
  close(): void;
}

/** An inbox is the receiving half of a Link. */
export class Inbox<In> {
  private waiting: In[] = [];
  private closed = false;
  private listener?: { onMessage: (message: In) => void; onClose: () => void };

  listen(onMessage: (message: In) => void, onClose: () => void): void {
    this.listener = { onMessage, onClose };
    for (const message of this.waiting.splice(0)) onMessage(message);
    if (this.closed) onClose();
  }

  deliver(message: In): void {
    if (this.closed) return;
    if (this.listener) this.listener.onMessage(message);
    else this.waiting.push(message);
  }

  close(): void {
    if (this.closed) return;
    this.closed = true;
    this.listener?.onClose();
  }
}

/** Makes two linked ends within one thread. Nothing is copied, and nothing is delivered during the sender's call. */
export function linkedPair<A, B>(): [Link<A, B>, Link<B, A>] {
  const end = <In, Out>(own: Inbox<In>, other: Inbox<Out>): Link<In, Out> => ({
    send: (message) => later(() => other.deliver(message)),
    listen: (onMessage, onClose) => own.listen(onMessage, onClose),
    close: () => later(() => [own, other].forEach((inbox) => inbox.close())),
  });
  const first = new Inbox<A>();
  const second = new Inbox<B>();
  return [end(first, second), end(second, first)];
}

function later(action: () => void): void {
  void Promise.resolve().then(action);
}
