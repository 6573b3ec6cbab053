// This is a slot's side of the BlockManager: it reads a cached partition, or computes and stores it.
import { blockIdOf } from '../../shared/plan/node.js';
import type { StageNode } from '../../shared/plan/stage.js';
import { usesDisk, type StorageLevel } from '../../shared/plan/storage-level.js';
import { executorMemoryName } from '../../shared/settings/memory-advice.js';
import { MIB } from '../../shared/settings/units.js';
import type { BlockContent } from '../blocks/block-manager.js';
import { DroppedBlocks } from '../../shared/memory/garbage.js';
import { appendPiece, readPieces, type PieceFile } from '../blocks/piece-file.js';
import { ByteWriter, sharedCopy } from '../../shared/values/bytes.js';
import { lengthOf, type Batch } from '../../shared/values/column.js';
import { FrameWriter, readFramesAsPairs } from '../../shared/values/frames.js';
import { BatchSize } from '../pipeline/batch-size.js';
import type { Flow } from '../pipeline/flow.js';
import { endToEnd } from './partitions.js';
import type { TaskRun } from '../pipeline/task-run.js';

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

/** The whole block is fetched first, so that a peer that dies halfway costs only a recomputation. */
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
  const frames = new FrameWriter();
  for (let next = await batches.next(); !next.done; next = await batches.next()) {
    const before = out.length;
    frames.write(out, next.value);
    batchSize.learn(lengthOf(next.value), out.length - before);
    if (out.length < PIECE_BYTES) continue;
    const hasRoom = block.add(out);
    if (!hasRoom) return endToEnd(run, [run.flow(readFramesAsPairs(block.abandon())), run.flow(batches)]);
  }
  // An empty partition is stored as one empty frame, since a size of 0 tells the driver that a block is gone.
  if (out.length === 0) frames.write(out, []);
  const fits = block.add(out);
  const pieces = fits ? piecesOf(block.put()) : block.abandon();
  return run.flow(readFramesAsPairs(pieces));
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
    run.onEnd(() => {
      if (!this.isSettled) run.io.start('releaseStorage', blockId);
    });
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
    const advice = `It is computed each time it is used. Raise ${executorMemoryName()}, or persist with MEMORY_AND_DISK.`;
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
