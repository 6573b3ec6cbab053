// Chooses the proxy as kubectl does. npm's libraries for this do not read address ranges in NO_PROXY, which clusters
// commonly need.
import { BlockList, isIP } from 'node:net';

const LOOPBACK_HOSTS = ['127.0.0.0/8', '::1'];

/** Returns the URL of the proxy that the environment names for the server, if any. */
export function proxyFor(server: URL, env: NodeJS.ProcessEnv): string | undefined {
  const isHttps = server.protocol === 'https:';
  const proxy = isHttps ? env.HTTPS_PROXY || env.https_proxy : env.HTTP_PROXY || env.http_proxy;
  const host = withoutBrackets(server.hostname);
  if (!proxy || host === 'localhost') return undefined;
  const port = server.port || (isHttps ? '443' : '80');
  const exceptions = [...LOOPBACK_HOSTS, ...(env.NO_PROXY || env.no_proxy || '').split(',')];
  if (exceptions.some((entry) => matches(entry.trim().toLowerCase(), host, port))) return undefined;
  return proxy.includes('://') ? proxy : `http://${proxy}`;
}

function matches(entry: string, host: string, port: string): boolean {
  if (entry === '*') return true;
  if (entry.includes('/')) return isInRange(host, entry);
  const [, name = entry, onlyPort = port] = /^(\[.*\]|[^:]*):(\d+)$/.exec(entry) ?? [];
  if (name === '' || onlyPort !== port) return false;
  if (isIP(host)) return host === withoutBrackets(name);
  // A leading dot means the subdomains alone.
  const domain = name.replace(/^\*\./, '.');
  return domain.startsWith('.') ? host.endsWith(domain) : host === domain || host.endsWith(`.${domain}`);
}

function isInRange(host: string, range: string): boolean {
  const [network, bits] = range.split('/');
  const version = isIP(network);
  const isValid = version !== 0 && /^\d+$/.test(bits) && Number(bits) <= (version === 4 ? 32 : 128);
  if (!isValid || isIP(host) !== version) return false;
  const family = version === 4 ? 'ipv4' : 'ipv6';
  const list = new BlockList();
  list.addSubnet(network, Number(bits), family);
  return list.check(host, family);
}

function withoutBrackets(host: string): string {
  return host.replace(/^\[(.*)\]$/, '$1');
}
