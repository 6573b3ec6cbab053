export const MIB = 1024 * 1024;

const BYTES = { b: 1, k: 2 ** 10, m: 2 ** 20, g: 2 ** 30, t: 2 ** 40 };
const MILLISECONDS = { ms: 1, s: 1000, m: 60_000, min: 60_000, h: 3_600_000, d: 86_400_000 };

/** Reads Spark's sizes (`512m`, `2gb`) and Kubernetes' (`512Mi`). All units are powers of 1024. */
export function parseBytes(text: string, bareUnit: keyof typeof BYTES): number | undefined {
  const match = /^(\d+(?:\.\d+)?) *(?:([kmgt])i?b?|(b))?$/.exec(text.trim().toLowerCase());
  if (!match) return undefined;
  const unit = (match[2] ?? match[3] ?? bareUnit) as keyof typeof BYTES;
  return Math.floor(Number(match[1]) * BYTES[unit]);
}

/**
 * Parses a time. Any but 0 needs a unit, since Spark reads a bare number as seconds in some settings and as
 * milliseconds in others.
 */
export function parseMilliseconds(text: string): number | undefined {
  if (text.trim() === '0') return 0;
  const match = /^(\d+(?:\.\d+)?) *(ms|s|m|min|h|d)$/.exec(text.trim().toLowerCase());
  return match ? Number(match[1]) * MILLISECONDS[match[2] as keyof typeof MILLISECONDS] : undefined;
}

export function formatBytes(bytes: number): string {
  const units = ['B', 'KiB', 'MiB', 'GiB', 'TiB'];
  const power = Math.min(units.length - 1, Math.floor(Math.log2(Math.max(1, bytes)) / 10));
  return `${(bytes / 1024 ** power).toFixed(power === 0 ? 0 : 1)} ${units[power]}`;
}
