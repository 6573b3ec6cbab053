import type { Relation } from '../../planner/relations/relation.js';
import { aliasList, selectList } from '../../planner/relations/sql-text.js';
import type { TableDescription } from '../../query/table.js';
import { PlannedTable } from './planned-table.js';

const BYTES_PER_ROW = 8;

export class RangeTable extends PlannedTable {
  readonly label: string;
  private readonly length: bigint;

  constructor(
    private readonly start: bigint,
    private readonly end: bigint,
    private readonly step: bigint,
    private readonly partitions: number,
  ) {
    super();
    this.label = `range(${start}, ${end}, ${step})`;
    const roundedUp = (end - start + step - (step > 0n ? 1n : -1n)) / step;
    this.length = roundedUp > 0n ? roundedUp : 0n;
  }

  async describe(): Promise<TableDescription> {
    return { fields: [{ name: 'id', type: 'BIGINT' }], estimatedRows: Number(this.length) };
  }

  async plan(_places: number[], columns: string[]): Promise<Relation> {
    const tasks = Array.from({ length: this.partitions }, (_, index) => {
      const range = `range(${this.edge(index)}, ${this.edge(index + 1)}, ${this.step})`;
      return { sql: `SELECT ${selectList(columns)} FROM ${range}${aliasList(columns)}`, reads: [] };
    });
    const step = { text: `Scan ${this.label}`, inputs: [] };
    return { tasks, columns, bytes: Number(this.length) * BYTES_PER_ROW, isSorted: false, isRepeatable: true, step };
  }

  /** One step past the last number could overflow, so the last edge is the end itself. */
  private edge(partition: number): bigint {
    if (partition === this.partitions) return this.end;
    return this.start + ((BigInt(partition) * this.length) / BigInt(this.partitions)) * this.step;
  }
}
