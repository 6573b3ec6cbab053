import { callSite } from '../../../../shared/closure/call-site.js';
import type { FileRange } from '../../../../shared/file-options/plans.js';
import type { FileSource, SampleSource } from '../../../../shared/sql/files/plans.js';
import { joinSamples, NO_SAMPLE, type Sample } from '../../../../shared/table-formats/samples.js';
import { FileTable, type FileScan, type ScanRequest } from '../../query/file-table.js';
import type { TableDescription } from '../../query/table.js';
import type { FileContext } from '../listing/context.js';

/** Has tasks look into CSV or JSON files, since only tasks can unpack, decode and parse them. */
export async function takeSample(
  context: FileContext,
  label: string,
  source: SampleSource,
  splitsOf: (cores: number) => FileRange[][],
): Promise<Sample> {
  const table = new SampleTable(`sample of ${label}`, source, splitsOf);
  const query = { sql: `SELECT sample FROM ${table.sql}`, tables: [table], functions: [] };
  const rows = await context.collect(query, { operator: 'inferSchema', site: callSite() });
  const samples = rows.map(({ sample }) => JSON.parse(sample as string) as Sample);
  return samples.reduce((a, b) => joinSamples(a, b, source.scan.format), NO_SAMPLE);
}

/** It has one row for each of its splits, in the order of the files. */
class SampleTable extends FileTable<FileSource> {
  constructor(
    readonly label: string,
    private readonly source: SampleSource,
    private readonly splitsOf: (cores: number) => FileRange[][],
  ) {
    super();
  }

  async describe(): Promise<TableDescription> {
    return { fields: [{ name: 'sample', type: 'VARCHAR' }], estimatedRows: 1 };
  }

  async scan({ cores }: ScanRequest): Promise<FileScan<FileSource>> {
    return { source: this.source, splits: this.splitsOf(cores), bytes: 0 };
  }
}
