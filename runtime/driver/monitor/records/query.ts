import { formatSite, type CallSite } from '../../../shared/closure/call-site.js';
import type { ErrorReport } from '../../../shared/errors.js';
import type { EventOf } from '../../events/events.js';
import type { CallInfo, FragmentInfo } from '../../events/query-events.js';
import { batchOf, nameOfBatch, type Batch } from './batch.js';
import { errorTextOf, type ErrorText } from './error-text.js';
import type { JobStatus } from './job.js';

/** Records one action of a DataFrame. It holds only the ids of jobs and stages, so that the store can forget those. */
export class QueryRecord {
  readonly id: number;
  readonly action: string;
  readonly site: CallSite;
  readonly submitted: number;
  readonly description?: string;
  readonly batch?: Batch;
  readonly fragments = new Map<number, FragmentInfo>();
  readonly jobs = new Map<number, JobStatus>();
  readonly stageIds = new Set<number>();
  calls: CallInfo[] = [];
  omittedCalls = 0;
  status: JobStatus = 'RUNNING';
  ended?: number;
  error?: ErrorText;
  /** The query has made an RDD, and so takes its outcome from the jobs that compute that. */
  followsJobs = false;
  /** This names the first job that computed the query's RDD. */
  rddJobName?: string;

  constructor({ queryId, action, site, time, properties }: EventOf<'queryStarted'>) {
    this.id = queryId;
    this.action = action;
    this.site = site;
    this.submitted = time;
    this.description = properties['spark.job.description']?.trim() || undefined;
    this.batch = batchOf(properties);
  }

  get name(): string {
    return `${this.action} at ${formatSite(this.site)}`;
  }

  get batchName(): string | undefined {
    return this.batch && nameOfBatch(this.batch);
  }

  /** Gives the text of the last `sql` call that leads to the action. */
  get sql(): string | undefined {
    return this.calls.findLast(({ sql }) => sql !== undefined)?.sql;
  }

  end(status: JobStatus, time: number, error?: ErrorReport): void {
    this.status = status;
    this.ended = time;
    this.error = error && errorTextOf(error);
  }
}
