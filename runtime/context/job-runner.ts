import { BrazierError } from '../errors.js';
import type { JobRunner, JobSpec } from '../rdd/engine.js';
import { formatBytes } from '../settings/units.js';
import { decodeRecords } from '../values/frames.js';
import type { Driver } from './driver.js';
import { isInterrupted } from './process-end.js';

/** Turns actions into jobs. */
export class DriverJobRunner implements JobRunner {
  private nextJobId = 0;

  constructor(private readonly driver: Driver) {}

  async run({ node, partitions, action, site }: JobSpec): Promise<unknown[][]> {
    const limit = this.driver.application.settings['spark.driver.maxResultSize'] || Infinity;
    const results = new Array<unknown[]>(partitions.length);
    let bytes = 0;
    const job = { jobId: this.nextJobId++, node, partitions, action, site, properties: {} };
    try {
      await this.driver.backend.runJob(job, (index, frames) => {
        bytes += frames.length;
        if (bytes > limit) {
          const problem = `The result of ${action} is larger than spark.driver.maxResultSize (${formatBytes(limit)}).`;
          throw new BrazierError('RESULT_TOO_LARGE', `${problem} Save it to files, or raise that setting.`);
        }
        results[index] = decodeRecords(frames);
      });
    } catch (error) {
      // An unhandled rejection would end the process before it has cleaned up.
      if (isInterrupted()) await new Promise(() => {});
      throw error;
    }
    return results;
  }
}
