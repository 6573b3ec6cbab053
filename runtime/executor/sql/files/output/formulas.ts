import { createReadStream } from 'node:fs';
import { FORMULA } from '../../../../shared/formats/csv/write.js';

/** Gives the start of the first cell of a written file that has an apostrophe before a formula. */
export async function findEscapedFormula(path: string, delimiter: string): Promise<string | undefined> {
  let lastBytes = '\n';
  for await (const chunk of createReadStream(path, { encoding: 'latin1', highWaterMark: 2 ** 20 })) {
    const text = lastBytes + chunk;
    for (let at = text.indexOf("'", 1); at >= 0; at = text.indexOf("'", at + 1)) {
      const beginsCell = [delimiter, '\n', '"'].includes(text[at - 1]);
      if (beginsCell && FORMULA.test(text.charAt(at + 1))) {
        const [cell] = text
          .slice(at + 1, at + 41)
          .split(delimiter)[0]
          .split(/["\n]/);
        return Buffer.from(cell, 'latin1').toString();
      }
    }
    lastBytes = text.slice(-2);
  }
  return undefined;
}
