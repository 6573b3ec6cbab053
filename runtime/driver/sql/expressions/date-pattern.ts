// Splits one of Spark's patterns for times, such as `yyyy-MM-dd HH:mm`, into its pieces.
import { typeMismatch } from './types.js';

/** A piece is a run of one letter, or text that stands for itself. */
type Piece = { letters: string } | { text: string };

export function piecesOf(pattern: string): Piece[] {
  return Array.from(pattern.matchAll(/'((?:[^']|'')*)'|([a-zA-Z])\2*|[^]/gu), ([piece, quoted, letter]) => {
    if (letter !== undefined) return { letters: piece.replaceAll('L', 'M') };
    if (/^['[\]{}#]$/.test(piece)) throw unsupportedPiece(piece);
    return { text: quoted === undefined ? piece : quoted.replaceAll("''", "'") || "'" };
  });
}

export function unsupportedPiece(piece: string): Error {
  const advice = /^Y+$/.test(piece) ? 'The year is yyyy.' : "Put other text in single quotes, as in 'T'.";
  return typeMismatch(`${piece} cannot be used in this date pattern. ${advice}`);
}
