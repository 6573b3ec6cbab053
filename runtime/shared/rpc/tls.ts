// Links are encrypted with TLS 1.3 and a pre-shared key, which both ends derive from the secret that they already
// share. So there is no certificate to issue or renew, and a peer without the secret cannot finish the handshake.
import { createHmac } from 'node:crypto';
import type { ConnectionOptions, TlsOptions } from 'node:tls';
import { ENV } from '../settings/environment.js';

/** OpenSSL takes a pre-shared key only with a cipher that uses SHA-256. */
const PROTOCOL = { minVersion: 'TLSv1.3', ciphers: 'TLS_AES_128_GCM_SHA256' } as const;

/** Tells whether the launcher of this process asked for its links to be encrypted. */
export function encryptsLinks(): boolean {
  return process.env[ENV.encryption] === 'tls';
}

export function tlsServerOptions(secret: string): TlsOptions {
  const key = keyOf(secret);
  return { ...PROTOCOL, pskCallback: () => key };
}

export function tlsClientOptions(secret: string): ConnectionOptions {
  return {
    ...PROTOCOL,
    pskCallback: () => ({ psk: keyOf(secret), identity: 'brazier' }),
    // Node calls this only for a server that ignored the key and showed a certificate, which proves nothing here.
    checkServerIdentity: () => new Error('The server does not hold our secret.'),
  };
}

function keyOf(secret: string): Buffer {
  return createHmac('sha256', secret).update('tls key').digest();
}
