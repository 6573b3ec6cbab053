// Passes over the commonest JSON values, several times as fast as an automaton. This code runs for each value.

export const NOT_SIMPLE = -1;

const [QUOTE, MINUS, POINT, ZERO, LOWER_E] = Buffer.from('"-.0e');
const LOWER_CASE_BIT = 0x20;

/** It gives the end of a string without escapes, or of a number without an exponent. The bytes must have a later LF. */
type EndOfSimpleScalar = (start: number) => number;

/** V8 is fastest with arrays that are constants, so this is called once. */
export function simpleScalarsIn(bytes: Uint8Array): EndOfSimpleScalar {
  const words = new DataView(bytes.buffer);

  function endOfString(start: number): number {
    for (let at = start + 1; ; at += 4) {
      const found = specialBytesOf(words.getInt32(at, true));
      if (found === 0) continue;
      const first = at + ((31 - Math.clz32(found & -found)) >> 3);
      return bytes[first] === QUOTE ? first + 1 : NOT_SIMPLE;
    }
  }

  function endOfNumber(start: number): number {
    let at = bytes[start] === MINUS ? start + 1 : start;
    if (!isDigit(bytes[at])) return NOT_SIMPLE;
    at = bytes[at] === ZERO ? at + 1 : endOfDigits(at);
    if (bytes[at] === POINT && isDigit(bytes[at + 1])) at = endOfDigits(at + 1);
    return (bytes[at] | LOWER_CASE_BIT) === LOWER_E ? NOT_SIMPLE : at;
  }

  function endOfDigits(first: number): number {
    let at = first + 1;
    while (isDigit(bytes[at])) at++;
    return at;
  }

  return (start) => (bytes[start] === QUOTE ? endOfString(start) : endOfNumber(start));
}

function isDigit(byte: number): boolean {
  return (byte - ZERO) >>> 0 <= 9;
}

/**
 * Sets the top bit of the first of four bytes that is a quote, a backslash or a control character, and of none before
 * it. A byte borrows in a subtraction if it is small. The XORs make a quote 0x20, and a backslash 0.
 */
function specialBytesOf(word: number): number {
  const quotesAndControls = ((word ^ 0x02020202) - 0x21212121) | 0;
  const backslashes = ((word ^ 0x5c5c5c5c) - 0x01010101) | 0;
  return (quotesAndControls | backslashes) & ~word & 0x80808080;
}
