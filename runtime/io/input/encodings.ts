import { isAscii, isUtf8 } from 'node:buffer';
import { BrazierError } from '../../errors.js';

/** Gives the WHATWG name of an encoding. */
export function encodingNamed(label = 'utf-8'): string {
  try {
    return new TextDecoder(label.replace(/^utf16/i, 'utf-16')).encoding;
  } catch {
    const examples = 'utf-8, utf-16le, windows-1252, shift_jis or another WHATWG name';
    throw new BrazierError('INVALID_OPTION', `There is no encoding ${label}. Use ${examples}.`);
  }
}

/** Its line ends are not single bytes, so it is turned into UTF-8 as it is read, and its files are not cut. */
export function isUtf16(encoding: string): boolean {
  return encoding.startsWith('utf-16');
}

/** Decodes whole characters. Undefined if the bytes are not in the encoding. */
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
