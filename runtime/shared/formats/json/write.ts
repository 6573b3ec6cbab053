import type { Encoder, Output } from '../output/encoder.js';
import { stringifyJson } from './stringify.js';

export function jsonEncoder(out: Output): Encoder {
  return { write: (records) => out.write(`${records.map(stringifyJson).join('\n')}\n`) };
}
