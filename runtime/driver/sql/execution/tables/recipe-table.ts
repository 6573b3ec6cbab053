import type { Recipe } from '../../../engine/recipe.js';
import { unpersist } from '../../../operators/persistence.js';
import { readInput, rename, type Relation } from '../../planner/relations/relation.js';
import type { TableDescription } from '../../query/table.js';
import { PlannedTable, type TableContext } from './planned-table.js';

const BYTES_PER_VALUE = 16;

interface RecipeSource {
  label: string;
  /** The recipe's records are rows, or the pieces in which a cached or checkpointed table is kept. */
  kind: 'rows' | 'pieces';
  recipe: Recipe;
  describe(): Promise<TableDescription>;
  /** It is asked once the recipe is resolved. */
  isSorted(): boolean;
}

/** This table has a task for each partition of an RDD. */
export class RecipeTable extends PlannedTable {
  readonly label: string;

  constructor(private readonly source: RecipeSource) {
    super();
    this.label = source.label;
  }

  describe(): Promise<TableDescription> {
    return this.source.describe();
  }

  unpersist(): void {
    unpersist(this.source.recipe);
  }

  async plan(places: number[], columns: string[], context: TableContext): Promise<Relation> {
    const { kind, recipe } = this.source;
    const { fields, estimatedRows } = await this.describe();
    const node = await context.resolve(recipe);
    const count = node?.numPartitions ?? context.stages.settings.cores;
    // An RDD without partitions still gets a task, which reads nothing.
    const parts = count === 0 ? [undefined] : Array.from({ length: count }, (_, partition) => partition);
    const all = fields.map((_, place) => `field#${place}`);
    const bytes = estimatedRows * Math.max(1, columns.length) * BYTES_PER_VALUE;
    const step = { text: `Scan ${this.label}`, inputs: [] };
    const relation = readInput(context.inputOf(kind, node, fields), parts, all, bytes, step);
    const wanted = places.map((place) => all[place]);
    const isRepeatable = node?.determinism !== 'indeterminate';
    return { ...rename(relation, wanted, columns), isSorted: this.source.isSorted(), isRepeatable };
  }
}
