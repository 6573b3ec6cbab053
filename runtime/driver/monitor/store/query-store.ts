import type { EventOf, SparkEvent } from '../../events/events.js';
import type { QueryEventBody } from '../../events/query-events.js';
import { statusAtEnd, type JobRecord } from '../records/job.js';
import { QueryRecord } from '../records/query.js';

/** Holds the queries of one application, and ties jobs to them. */
export class QueryStore {
  readonly all = new Map<number, QueryRecord>();
  /** These count what has been forgotten too. */
  private readonly forgottenCounts = { RUNNING: 0, SUCCEEDED: 0, FAILED: 0, CANCELLED: 0, LOST: 0 };
  private readonly byRunningJob = new Map<number, QueryRecord[]>();
  /** Maps the id of an RDD that a query has made to that query. */
  private readonly byRdd = new Map<number, QueryRecord>();

  constructor(private readonly limit: number) {}

  get counts(): QueryStore['forgottenCounts'] {
    const counts = { ...this.forgottenCounts };
    for (const { status } of this.all.values()) counts[status]++;
    return counts;
  }

  ofJob(jobId: number): QueryRecord | undefined {
    return [...this.all.values()].findLast(({ jobs }) => jobs.has(jobId));
  }

  apply(event: Extract<SparkEvent, { type: QueryEventBody['type'] }>): void {
    if (event.type === 'queryStarted') this.all.set(event.queryId, new QueryRecord(event));
    const query = this.all.get(event.queryId);
    if (!query) return;
    switch (event.type) {
      case 'queryDescribed':
        query.calls = event.calls;
        query.omittedCalls = event.omitted;
        return;
      case 'fragmentPlanned':
        query.fragments.set(event.fragment.rddId, event.fragment);
        if (['rdd', 'sink'].includes(event.fragment.output)) this.byRdd.set(event.fragment.rddId, query);
        return;
      case 'queryEnded':
        query.end(statusAtEnd(event), event.time, event.error);
        query.followsJobs = event.continues === true;
        return this.forgetOldest();
    }
  }

  jobStarted(job: JobRecord, { properties, stages }: EventOf<'jobStarted'>): void {
    if (this.all.size === 0) return;
    const named = this.all.get(Number(properties['spark.sql.execution.id']));
    const queries = new Set(named ? [named] : []);
    for (const { id } of stages.flatMap(({ rdds }) => rdds)) {
      const maker = this.byRdd.get(id);
      if (!maker || (maker.status !== 'RUNNING' && !maker.followsJobs)) continue;
      // An action may take several jobs. Another action on the same RDD is no part of the query.
      maker.rddJobName ??= job.name;
      if (maker.rddJobName === job.name) queries.add(maker);
    }
    for (const query of queries) {
      query.jobs.set(job.id, 'RUNNING');
      for (const stageId of job.stageIds) query.stageIds.add(stageId);
      for (const stage of job.stages) stage.threadsPerTask = query.fragments.get(stage.rdds[0]?.id)?.threads ?? 1;
      if (!query.followsJobs) continue;
      query.status = 'RUNNING';
      query.ended = undefined;
    }
    if (queries.size > 0) this.byRunningJob.set(job.id, [...queries]);
  }

  jobEnded({ id, status, ended, error }: JobRecord): void {
    for (const query of this.byRunningJob.get(id) ?? []) {
      query.jobs.set(id, status);
      if (!query.followsJobs || [...query.jobs.values()].includes('RUNNING')) continue;
      query.status = status;
      query.ended = ended;
      query.error = error;
    }
    this.byRunningJob.delete(id);
  }

  /** Ends the queries of a driver that has ended. */
  endAll(status: 'CANCELLED' | 'LOST', time: number): void {
    for (const query of this.all.values()) if (query.status === 'RUNNING') query.end(status, time);
  }

  private forgetOldest(): void {
    for (const query of this.all.values()) {
      if (this.all.size <= this.limit) return;
      if (query.status === 'RUNNING') continue;
      this.all.delete(query.id);
      this.forgottenCounts[query.status]++;
      for (const rddId of query.fragments.keys()) this.byRdd.delete(rddId);
    }
  }
}
