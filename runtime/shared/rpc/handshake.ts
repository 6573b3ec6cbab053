// Both ends prove that they hold the secret, in HTTP headers, so a stranger's WebSocket frame is never read.
// The client asks once and is refused with a challenge; it then answers, and sets a challenge of its own.
import { createHmac, randomBytes, timingSafeEqual } from 'node:crypto';

export const CHALLENGE_HEADER = 'x-brazier-challenge';
export const ANSWERED_HEADER = 'x-brazier-answered';
export const PROOF_HEADER = 'x-brazier-proof';

const MAX_OPEN_CHALLENGES = 4096;

export function newChallenge(): string {
  return randomBytes(16).toString('hex');
}

/** The side is part of the proof, so that neither end's proof serves as the other's. */
export function prove(secret: string, side: 'client' | 'server', path: string, challenge: string): string {
  return createHmac('sha256', secret).update(`${side}\n${path}\n${challenge}`).digest('hex');
}

export function sameProof(given: unknown, expected: string): boolean {
  const bytes = Buffer.from(String(given));
  return bytes.length === expected.length && timingSafeEqual(bytes, Buffer.from(expected));
}

/** Remembers the challenges that a server has set. Each can be answered once, so a recorded handshake is useless. */
export class OpenChallenges {
  private readonly open = new Set<string>();

  issue(): string {
    const [oldest] = this.open;
    if (this.open.size >= MAX_OPEN_CHALLENGES) this.open.delete(oldest);
    const challenge = newChallenge();
    this.open.add(challenge);
    return challenge;
  }

  redeem(challenge: string): boolean {
    return this.open.delete(challenge);
  }
}
