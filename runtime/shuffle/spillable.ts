import { MIB } from '../settings/units.js';
import { BATCH_SIZE } from '../values/column.js';
import { isHeapNearlyFull, relieveHeap } from './heap-pressure.js';
import type { Reservation, Workspace } from './workspace.js';

const MAX_BYTES_BETWEEN_CHECKS = MIB;
const MAX_RECORDS_BETWEEN_CHECKS = 4096;
const BATCH_BYTES = MIB / 4;

/** Holds a task's records while it is granted the memory for them, and spills them when it is not. */
export abstract class Spillable {
  /** Whoever adds a record counts this down, and calls `check` at 0. */
  untilCheck = 1;
  /** How many records were added since the last spill, as of the last check. */
  protected records = 0;
  protected bytesPerRecord = 1;
  protected readonly maxRecords: number;
  private interval = 1;
  private readonly reservation: Reservation;

  constructor(
    protected readonly workspace: Workspace,
    private readonly maxBytes = Infinity,
  ) {
    this.reservation = workspace.reserve();
    const { settings } = workspace.running.application;
    this.maxRecords = settings['spark.shuffle.spill.numElementsForceSpillThreshold'] ?? Infinity;
  }

  /** The bytes that are held now. */
  protected abstract measure(): number;

  /** Lets go of all that is held. */
  protected abstract spill(): void;

  check(): void {
    this.records += this.interval;
    const bytes = this.measure();
    this.bytesPerRecord = Math.max(1, bytes / this.records);
    const squeezed = isHeapNearlyFull();
    const isFull = bytes >= this.maxBytes || this.records >= this.maxRecords;
    if (!this.reservation.covers(bytes) || squeezed || isFull) {
      this.spill();
      this.release();
      this.records = 0;
      if (squeezed) relieveHeap();
    }
    const fitting = Math.ceil(MAX_BYTES_BETWEEN_CHECKS / this.bytesPerRecord);
    this.interval = Math.min(fitting, this.interval * 2, MAX_RECORDS_BETWEEN_CHECKS, this.maxRecords - this.records);
    this.untilCheck = this.interval;
  }

  release(): void {
    this.reservation.release();
  }

  /** How many records of this size make a batch. */
  protected batchSize(bytesEach = this.bytesPerRecord): number {
    return Math.min(BATCH_SIZE, Math.ceil(BATCH_BYTES / bytesEach));
  }
}
