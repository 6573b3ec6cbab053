import { BrazierError } from '../errors.js';

export interface RedisAddress {
  host: string;
  port: number;
  username?: string;
  password?: string;
  db: number;
  tls: boolean;
}

const DEFAULT_PORT = 6379;

/** Parses a Redis URL. Errors never quote the URL, since any part of a mistyped one may be the password. */
export function parseRedisUrl(text: string): RedisAddress {
  if (!/^rediss?:\/\//i.test(text.trim())) throw invalid('it starts with neither redis:// nor rediss://');
  if (!URL.canParse(text)) throw invalid('its host or port cannot be read');
  const url = new URL(text);
  if (url.hostname === '') throw invalid('it has no host');
  if (!/^(\/\d*)?$/.test(url.pathname + url.search + url.hash)) {
    throw invalid('only a database number may follow the port');
  }
  return {
    host: url.hostname.replace(/^\[(.*)\]$/, '$1'),
    port: Number(url.port || DEFAULT_PORT),
    username: decoded(url.username),
    password: decoded(url.password),
    db: Number(url.pathname.slice(1)),
    tls: url.protocol === 'rediss:',
  };
}

function decoded(part: string): string | undefined {
  try {
    return decodeURIComponent(part) || undefined;
  } catch {
    throw invalid('its user or password has a stray %');
  }
}

function invalid(problem: string): BrazierError {
  // The log would hide the password of a whole example.
  const form =
    'Write redis://host:port, or rediss:// for TLS. Put user:password@ before the host, and percent-encode the password.';
  return new BrazierError('INVALID_SETTING', `The Redis URL (spark.redis.url) is not valid: ${problem}. ${form}`);
}
