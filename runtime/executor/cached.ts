// A slot's side of the BlockManager: it reads a cached partition, or computes and stores it.
import { blockIdOf } from '../plan/node.js';
import type { StageNode } from '../plan/stage.js';
import { usesDisk, type StorageLevel } from '../plan/storage-level.js';
import { MIB } from '../settings/units.js';
import type { BlockContent } from '../storage/block-manager.js';
import { DroppedBlocks } from '../storage/garbage.js';
import { appendPiece, readPieces, type PieceFile } from '../storage/piece-file.js';
import { ByteWriter, sharedCopy } from '../values/bytes.js';
import { lengthOf, type Batch } from '../values/column.js';
import { readFramesAsPairs, writeFrame } from '../values/frames.js';
import { BatchSize } from './batch-size.js';
import type { Flow } from './flow.js';
import { endToEnd } from './operations/partitions.js';
import type { TaskRun } from './task-run.js';

const PIECE_BYTES = MIB;
const FRAME_BYTES = MIB / 4;

const dropped = new DroppedBlocks();

export async function cached(run: TaskRun, node: StageNode, partition: number, compute: () => Promise<Flow>) {
  const blockId = blockIdOf(node.id, partition);
  const content = findLocally(run, blockId) ?? fetchFromPeer(run, blockId);
  if (content) return run.flow(counted(run, content));
  return store(run, new BlockBuilder(run, blockId, node.storageLevel), await compute());
}

function findLocally(run: TaskRun, blockId: string): BlockContent | undefined {
  const { content, droppedBytes } = run.io.call('getBlock', blockId, run.workspace.temporaryFile().path);
  dropped.reached(droppedBytes);
  return content;
}

/** All of it comes first, so that a peer that dies halfway costs only a recomputation. */
function fetchFromPeer(run: TaskRun, blockId: string): BlockContent | undefined {
  const holder = run.task.cachedAt?.[blockId];
  if (!holder) return undefined;
  const file = run.workspace.temporaryFile();
  for (const piece of run.io.stream('fetchBlock', holder, blockId)) {
    if (piece === null) return undefined;
    appendPiece(file, piece);
  }
  return { file };
}

function piecesOf(content: BlockContent): Iterable<Uint8Array> {
  return 'pieces' in content ? content.pieces : readPieces(content.file);
}

function* counted(run: TaskRun, content: BlockContent): Generator<Batch> {
  for (const piece of piecesOf(content)) {
    run.count('inputBytes', piece.length);
    for (const batch of readFramesAsPairs([piece])) {
      run.count('inputRecords', lengthOf(batch));
      yield batch;
    }
  }
}

/** Computes the whole partition before any of it is read, unless it turns out not to fit. */
async function store(run: TaskRun, block: BlockBuilder, flow: Flow): Promise<Flow> {
  const batchSize = new BatchSize(FRAME_BYTES);
  const batches = flow.batches(batchSize) as Generator<Batch> | AsyncGenerator<Batch>;
  const out = new ByteWriter();
  for (let next = await batches.next(); !next.done; next = await batches.next()) {
    const before = out.length;
    writeFrame(out, next.value);
    batchSize.learn(lengthOf(next.value), out.length - before);
    if (out.length < PIECE_BYTES) continue;
    if (!block.add(out)) return endToEnd(run, [run.flow(readFramesAsPairs(block.abandon())), run.flow(batches)]);
  }
  // An empty partition is stored as one empty frame, since a size of 0 tells the driver that a block is gone.
  if (out.length === 0) writeFrame(out, []);
  return run.flow(readFramesAsPairs(block.add(out) ? piecesOf(block.put()) : block.abandon()));
}

class BlockBuilder {
  private pieces: Uint8Array[] = [];
  private file?: PieceFile;
  private isSettled = false;

  constructor(
    private readonly run: TaskRun,
    private readonly blockId: string,
    private readonly level: StorageLevel,
  ) {
    run.onEnd(() => this.isSettled || run.io.start('releaseStorage', blockId));
  }

  /** Takes what `out` holds. Returns false if the block has outgrown the room that its level allows. */
  add(out: ByteWriter): boolean {
    const piece = out.written();
    out.length = 0;
    const { run, blockId, level } = this;
    if (!this.file && level !== 'DISK_ONLY' && run.io.call('acquireStorage', blockId, level, piece.length)) {
      this.pieces.push(sharedCopy(piece));
      return true;
    }
    if (!usesDisk(level)) {
      this.pieces.push(new Uint8Array(piece));
      return false;
    }
    this.file ??= this.moveToDisk();
    appendPiece(this.file, piece);
    return true;
  }

  put(): BlockContent {
    const { run, blockId, level, file, pieces } = this;
    this.isSettled = true;
    this.pieces = [];
    if (!file) {
      run.io.call('putBlock', blockId, level, { pieces });
      return { pieces };
    }
    run.io.call('putBlock', blockId, level, { file });
    return { file };
  }

  /** Gives what was computed so far, and then frees its room. */
  *abandon(): Generator<Uint8Array> {
    const advice = 'It is computed each time it is used. Raise spark.executor.memory, or persist with MEMORY_AND_DISK.';
    this.run.warn(
      `no room ${this.blockId.replace(/\d+$/, '')}`,
      `There is no room to cache ${this.blockId}. ${advice}`,
    );
    const bytes = this.pieces.reduce((sum, piece) => sum + piece.length, 0);
    while (this.pieces.length > 0) yield this.pieces.shift()!;
    this.run.io.start('releaseStorage', this.blockId);
    dropped.add(bytes);
  }

  private moveToDisk(): PieceFile {
    const file = this.run.workspace.temporaryFile();
    while (this.pieces.length > 0) appendPiece(file, this.pieces.shift()!);
    this.run.io.start('releaseStorage', this.blockId);
    dropped.add(file.offsets.at(-1)!);
    return file;
  }
}
