import { invalidOption } from './options.js';

/** Gives the WHATWG name of an encoding. */
export function encodingNamed(label = 'utf-8'): string {
  try {
    return new TextDecoder(label.replace(/^utf16/i, 'utf-16')).encoding;
  } catch {
    const examples = 'utf-8, utf-16le, windows-1252, shift_jis or another WHATWG name';
    throw invalidOption(`There is no encoding ${label}. Use ${examples}.`);
  }
}
