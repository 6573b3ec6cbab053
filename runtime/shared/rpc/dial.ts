import { WebSocket } from 'ws';
import { BrazierError } from '../errors.js';
import { ANSWERED_HEADER, CHALLENGE_HEADER, newChallenge, PROOF_HEADER, prove, sameProof } from './handshake.js';
import { MAX_MESSAGE_BYTES, socketLink, type SocketLink, type WireFormat } from './socket-link.js';
import { tlsClientOptions } from './tls.js';

interface DialOptions {
  secret: string;
  format: WireFormat;
  maxMessageBytes?: number;
  /**
   * This limits each of the handshake's two steps. Without it, a dial waits for as long as the peer's thread is busy.
   */
  timeoutMs?: number;
}

const KEEP_ALIVE_MS = 10_000;

/** A server answers a wrong pre-shared key with one of these TLS alerts, by its version of OpenSSL. */
const WRONG_KEY_ALERT = /alert (illegal parameter|decrypt error)/;

/** Connects to a LinkServer, with TLS if the URL is `wss:`. It fails with the code UNAUTHORIZED unless both ends hold the secret. */
export async function dial<In, Out>(url: string, options: DialOptions): Promise<SocketLink<In, Out>> {
  // The first attempt is refused with a challenge, which the second answers.
  const first = await attempt<In, Out>(url, options, undefined);
  const link = typeof first === 'string' ? await attempt<In, Out>(url, options, first) : first;
  if (typeof link === 'string') throw new BrazierError('UNAUTHORIZED', `${url} did not accept our secret.`);
  return link;
}

/** Resolves to the link, or to the challenge with which the server refused. */
function attempt<In, Out>(url: string, options: DialOptions, answered?: string): Promise<SocketLink<In, Out> | string> {
  const { secret, format, maxMessageBytes = MAX_MESSAGE_BYTES, timeoutMs } = options;
  const { pathname: path, protocol } = new URL(url);
  const challenge = newChallenge();
  const answer = answered && { [ANSWERED_HEADER]: answered, [PROOF_HEADER]: prove(secret, 'client', path, answered) };
  const socket = new WebSocket(url, {
    headers: { [CHALLENGE_HEADER]: challenge, ...answer },
    maxPayload: maxMessageBytes,
    handshakeTimeout: timeoutMs,
    perMessageDeflate: false,
    ...(protocol === 'wss:' && (tlsClientOptions(secret) as WebSocket.ClientOptions)),
  });
  return new Promise((resolve, reject) => {
    socket.on('error', (error) => {
      const isWrongKey = WRONG_KEY_ALERT.test(error.message);
      reject(isWrongKey ? new BrazierError('UNAUTHORIZED', `${url} did not accept our secret.`) : error);
    });
    socket.on('unexpected-response', (_request, response) => {
      resolve(String(response.headers[CHALLENGE_HEADER]));
      socket.terminate();
    });
    socket.on('upgrade', (response) => {
      // The peer's kernel answers keep-alive probes even while its thread is busy, so they notice only a dead machine.
      response.socket.setKeepAlive(true, KEEP_ALIVE_MS);
      if (sameProof(response.headers[PROOF_HEADER], prove(secret, 'server', path, challenge))) return;
      reject(new BrazierError('UNAUTHORIZED', `${url} did not prove that it holds our secret.`));
      socket.terminate();
    });
    socket.on('open', () => resolve(socketLink(socket, format)));
  });
}
