// Shares row groups among tasks, so that the tasks end together and keep the files' order.
import { MIB } from '../../../../shared/settings/units.js';
import type { ParquetPart } from '../../../../shared/sql/files/plans.js';
import type { RowGroup } from './footers.js';

export interface ParquetFile {
  /** This part covers the whole file. */
  whole: ParquetPart;
  rowGroups: RowGroup[];
}

interface Piece {
  whole: ParquetPart;
  start: number;
  end: number;
  rowsInFile: number;
  weight: number;
}

/** Opening a file takes about as long as reading this many bytes. */
const OPEN_COST = MIB / 4;
/** A task with less than this to read costs more than it saves. */
const MIN_TASK_BYTES = MIB;
/** A column may take almost no room in its file, and its rows still take time. */
const MIN_READ_FRACTION = 1 / 8;

interface SplitLimits {
  cores: number;
  maxBytes: number;
  minPartitions: number;
}

export function planParquetSplits(files: ParquetFile[], limits: SplitLimits): ParquetPart[][] {
  const pieces = files.flatMap(piecesOf);
  const total = pieces.reduce((sum, { weight }) => sum + weight, 0);
  const share = total / splitCount(total, readFractionOf(files), limits);
  const splits = new Map<number, Piece[]>();
  let position = 0;
  for (const piece of pieces) {
    // A row group goes to the split in which its middle lies.
    const index = Math.floor((position + piece.weight / 2) / share);
    position += piece.weight;
    const split = splits.get(index) ?? [];
    splits.set(index, split);
    addPiece(split, piece);
  }
  return [...splits.values()].map((split) => split.map(partOf));
}

/** Gives a function that makes a split of some row groups. It takes their places among all that have rows. */
export function splitMakerFor(files: ParquetFile[]): (places: number[]) => ParquetPart[] {
  const pieces = files.flatMap(piecesOf);
  return (places) => {
    const split: Piece[] = [];
    for (const place of places) addPiece(split, pieces[place]);
    return split.map(partOf);
  };
}

/** Tasks are sized by the columns that they read, since each one builds its own hash tables for joins and groups. */
function readFractionOf(files: ParquetFile[]): number {
  const read = files.reduce((sum, { whole }) => sum + whole.columnBytes + OPEN_COST, 0);
  const all = files
    .flatMap(({ rowGroups }) => rowGroups)
    .reduce((sum, { bytes }) => sum + bytes, files.length * OPEN_COST);
  return Math.max(MIN_READ_FRACTION, read / Math.max(1, all));
}

/** The count is a multiple of the cores, so that none is idle during the last tasks. */
function splitCount(total: number, readFraction: number, { cores, maxBytes, minPartitions }: SplitLimits): number {
  const needed = Math.ceil((total * readFraction) / Math.max(1, maxBytes));
  const worthwhile = Math.floor(total / MIN_TASK_BYTES);
  return Math.max(1, minPartitions, needed, Math.min(Math.ceil(needed / cores) * cores, worthwhile));
}

function piecesOf({ whole, rowGroups }: ParquetFile): Piece[] {
  const filled = rowGroups.filter(({ rows }) => rows > 0);
  const rowsInFile = filled.reduce((sum, { rows }) => sum + rows, 0);
  const pieces: Piece[] = [];
  for (const { rows, bytes } of filled) {
    const start = pieces.at(-1)?.end ?? 0;
    const weight = bytes + OPEN_COST / filled.length;
    pieces.push({ whole, start, end: start + rows, rowsInFile, weight });
  }
  return pieces;
}

function addPiece(split: Piece[], piece: Piece): void {
  const last = split.at(-1);
  const followsLast = last?.whole === piece.whole && last.end === piece.start;
  if (followsLast) split[split.length - 1] = { ...piece, start: last.start };
  else split.push(piece);
}

function partOf({ whole, start, end, rowsInFile }: Piece): ParquetPart {
  if (end - start === rowsInFile) return whole;
  const columnBytes = Math.ceil((whole.columnBytes * (end - start)) / rowsInFile);
  return { ...whole, rows: { start, end }, columnBytes };
}
