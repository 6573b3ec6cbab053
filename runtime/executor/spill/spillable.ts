import { MIB } from '../../shared/settings/units.js';
import { BATCH_SIZE } from '../../shared/values/column.js';
import { isHeapNearlyFull, relieveHeap } from './heap-pressure.js';
import type { Reservation, Workspace } from './workspace.js';

const MAX_BYTES_BETWEEN_CHECKS = MIB;
const MAX_RECORDS_BETWEEN_CHECKS = 4096;
const BATCH_BYTES = MIB / 4;

/** Holds a task's records while it is granted the memory for them, and spills them when it is not. */
export abstract class Spillable {
  /** Whoever adds a record counts this down, and calls `check` at 0. */
  untilCheck = 1;
  /** Counts the records added since the last spill, as of the last check. */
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

  /** Returns the bytes that are held now. */
  protected abstract measure(): number;

  /** Moves all held records out of memory. */
  protected abstract spill(): void;

  check(): void {
    this.records += this.interval - this.untilCheck;
    const bytes = this.measure();
    this.bytesPerRecord = Math.max(1, bytes / this.records);
    const isHeapShort = isHeapNearlyFull();
    const isFull = bytes >= this.maxBytes || this.records >= this.maxRecords;
    const isGranted = this.reservation.growTo(bytes);
    if (!isGranted || isHeapShort || isFull) {
      this.spill();
      this.release();
      this.records = 0;
      if (isHeapShort) relieveHeap();
    }
    const fitting = Math.ceil(MAX_BYTES_BETWEEN_CHECKS / this.bytesPerRecord);
    this.interval = Math.min(fitting, this.interval * 2, MAX_RECORDS_BETWEEN_CHECKS, this.maxRecords - this.records);
    this.untilCheck = this.interval;
  }

  /** Counts records that can only be added together. */
  protected countAll(records: number): void {
    this.untilCheck -= records;
    if (this.untilCheck <= 0) this.check();
  }

  release(): void {
    this.reservation.release();
  }

  /** Returns how many records of this size make a batch. */
  protected batchSize(bytesEach = this.bytesPerRecord): number {
    return Math.min(BATCH_SIZE, Math.ceil(BATCH_BYTES / bytesEach));
  }
}
