// These make parts of regular expressions from a file's own delimiter, quote and escape.

export function inRegExp(character: string): string {
  return `\\x${character.charCodeAt(0).toString(16).padStart(2, '0')}`;
}

/** Gives the pattern of a quoted cell, which ends with its closing quote. `escape` is empty if there is none. */
export function quotedPattern(quote: string, escape: string, mayHoldLineEnds = true): string {
  const lineEnds = mayHoldLineEnds ? '' : '\\r\\n';
  const plain = `[^${quote}${escape}${lineEnds}]*`;
  const pair = escape === '' ? `${quote}${quote}` : `${quote}${quote}|${escape}[^${lineEnds}]`;
  return `${quote}${plain}(?:(?:${pair})${plain})*${quote}`;
}
