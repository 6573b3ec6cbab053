/** How the tasks of a file source read. */
export type ScanPlan = { format: 'text' };

/** How the tasks of a save write. */
export type WritePlan = { format: 'text'; stagingFolder: string };

export interface FileSplit {
  path: string;
  start: number;
  end: number;
}
