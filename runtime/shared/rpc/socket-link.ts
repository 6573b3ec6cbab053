import { deserialize, serialize } from 'node:v8';
import type { WebSocket } from 'ws';
import { Inbox, type Link } from './link.js';

/** The `v8` format can carry bytes, but needs the same version of Node at both ends. `json` works between versions. */
export type WireFormat = 'v8' | 'json';

const FORMATS = {
  v8: { write: serialize, read: deserialize },
  json: { write: JSON.stringify, read: (bytes: Buffer): unknown => JSON.parse(bytes.toString()) },
};

export const MAX_MESSAGE_BYTES = 2 ** 31 - 1;

export interface SocketLink<In, Out> extends Link<In, Out> {
  /** Closes the link only once the peer has all that was sent, so that this process may then end. */
  closeAfterDelivery(): void;
}

/** Makes a Link of a WebSocket. Messages sent in one turn of the event loop travel as one frame. */
export function socketLink<In, Out>(socket: WebSocket, format: WireFormat): SocketLink<In, Out> {
  const { write, read } = FORMATS[format];
  const inbox = new Inbox<In>();
  const outbox: Out[] = [];
  const flush = () => {
    if (outbox.length > 0) socket.send(write(outbox.splice(0)));
  };
  const parse = (bytes: Buffer): In[] => {
    try {
      return [...(read(bytes) as In[])];
    } catch {
      socket.terminate();
      return [];
    }
  };
  socket.on('message', (bytes: Buffer) => parse(bytes).forEach((message) => inbox.deliver(message)));
  socket.on('error', () => socket.terminate());
  socket.on('close', () => inbox.close());
  return {
    send(message) {
      outbox.push(message);
      if (outbox.length === 1) process.nextTick(flush);
    },
    listen: (onMessage, onClose) => inbox.listen(onMessage, onClose),
    closeAfterDelivery() {
      flush();
      socket.close();
    },
    close() {
      flush();
      socket.close();
      inbox.close();
    },
  };
}
