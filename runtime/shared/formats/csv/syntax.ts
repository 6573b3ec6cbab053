import type { CsvDialect } from '../../file-options/table-options.js';

/** These characters give a CSV file its structure. Each is ASCII. */
export interface CsvSyntax {
  delimiter: string;
  /** It is empty if no cell is quoted. */
  quote: string;
  /** It is undefined if a quote within a cell can only be doubled. */
  escape: string | undefined;
  /** A space follows each delimiter, and is no part of the cell. */
  isSpaced?: boolean;
}

export function syntaxOf(delimiter: string, { quote = '"', escape }: CsvDialect): CsvSyntax {
  return { delimiter, quote, escape: escape === quote ? undefined : escape };
}

export function hasQuote(text: string, { quote }: CsvSyntax): boolean {
  return quote !== '' && text.includes(quote);
}
