import { isAscii, isUtf8 } from 'node:buffer';
import type { ScanPlan } from '../../file-options/plans.js';

export function isUtf16(encoding: string): boolean {
  return encoding.startsWith('utf-16');
}

/** In these encodings, a byte of a longer character can look like an ASCII character such as `\`, `|` or `]`. */
export function hasAsciiLookalikes(encoding: string): boolean {
  return ['shift_jis', 'gbk', 'gb18030', 'big5', 'euc-kr', 'iso-2022-jp'].includes(encoding);
}

/**
 * Readers find the ends of records in bytes. Where that would go wrong in a file's own encoding, the file is turned
 * into UTF-8 as it is read. Its offsets then mean nothing, so it is not cut into ranges.
 */
export function readsAsUtf8(scan: ScanPlan): boolean {
  if (!('encoding' in scan) || scan.encoding === 'utf-8') return false;
  if (isUtf16(scan.encoding)) return true;
  if (scan.format === 'text') return scan.lineSep !== undefined;
  return (
    scan.format === 'csv' && hasAsciiLookalikes(scan.encoding) && Boolean(scan.dialect.escape || scan.dialect.quote)
  );
}

/** Decodes whole characters. It gives undefined if the bytes are not in the encoding. */
export function decodeStrictly(bytes: Buffer, encoding: string): string | undefined {
  if (encoding === 'utf-8') {
    if (isAscii(bytes)) return bytes.toString('latin1');
    return isUtf8(bytes) ? bytes.toString() : undefined;
  }
  try {
    return decodeWith(bytes, encoding, true);
  } catch {
    return undefined;
  }
}

/** Puts U+FFFD for what is not in the encoding. */
export function decodeReplacing(bytes: Buffer, encoding: string): string {
  return encoding === 'utf-8' ? bytes.toString() : decodeWith(bytes, encoding, false);
}

function decodeWith(bytes: Buffer, encoding: string, fatal: boolean): string {
  const decoder = new TextDecoder(encoding, { fatal, ignoreBOM: true });
  // Unless it streams, Node 20 decodes windows-1252 as ISO 8859-1, and loses the euro sign and curly quotes.
  return decoder.decode(bytes, { stream: true }) + decoder.decode();
}

export function notInEncoding(encoding: string): string {
  return `has bytes that are not ${encoding}`;
}

export const ENCODING_ADVICE = "Set encoding to the file's, such as 'windows-1252' or 'utf-16le'.";
