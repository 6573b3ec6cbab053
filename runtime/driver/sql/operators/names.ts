const MAX_STEM_LENGTH = 40;

/** Gives out column names that are unique within one query. */
export class ColumnNames {
  private count = 0;

  /** The stem only makes plans easier to read. */
  next(stem: string): string {
    this.count += 1;
    return `${stem.replace(/\W/g, '_').slice(0, MAX_STEM_LENGTH)}#${this.count}`;
  }

  /** Gives a new name with the stem of an existing one. */
  like(column: string): string {
    return this.next(stemOf(column));
  }
}

export function stemOf(column: string): string {
  return column.replace(/#\d+$/, '');
}

export function unique(columns: string[]): string[] {
  return [...new Set(columns)];
}
