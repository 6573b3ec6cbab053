import { reportOf } from '../../../../shared/errors.js';
import type { Engine } from '../../../engine/engine.js';
import { PROPERTY, type JobScope } from '../../../jobs/job-scopes.js';
import type { QueryCall } from '../../query/query-call.js';
import { QueryReport } from './query-report.js';

type Properties = JobScope['properties'];

/** Publishes the start and the end of each query. It does nothing unless the Web UI or an event log would show them. */
export class QueryReports {
  private readonly isOn: boolean;
  /** An action's report is found by its call, since an AsyncLocalStorage would slow every promise of the process. */
  private readonly running = new Map<QueryCall, QueryReport>();
  private queryCount = 0;

  constructor(private readonly engine: Engine) {
    this.isOn = engine.settings['spark.ui.enabled'] || engine.settings['spark.eventLog.enabled'];
  }

  /** Reports all that an action does as one query, from resolving its names to committing its files. */
  ofAction<T>(call: QueryCall, work: () => Promise<T>): Promise<T> {
    return this.isOn ? this.report(call, this.engine.scopes.properties, false, work) : work();
  }

  /**
   * Gives `work` the report of the query that it is a part of, as the filling of a cache is, and the scope for its
   * jobs. Where there is no such query, the work is reported as one.
   */
  ofRun<T>(call: QueryCall, scope: JobScope, work: (scope: JobScope, report?: QueryReport) => Promise<T>): Promise<T> {
    if (!this.isOn) return work(scope);
    const workFor = async (report: QueryReport) => {
      const properties = { ...scope.properties, [PROPERTY.queryId]: String(report.queryId) };
      try {
        return await work({ ...scope, properties }, report);
      } finally {
        report.isCancelled ||= scope.signal.aborted;
      }
    };
    const outerId = scope.properties[PROPERTY.queryId];
    const outer =
      this.running.get(call) ?? [...this.running.values()].find(({ queryId }) => String(queryId) === outerId);
    return outer ? workFor(outer) : this.report(call, scope.properties, true, workFor);
  }

  private async report<T>(
    call: QueryCall,
    properties: Properties,
    continues: boolean,
    work: (report: QueryReport) => Promise<T>,
  ) {
    const { events } = this.engine.driver;
    const queryId = this.queryCount;
    this.queryCount++;
    const report = new QueryReport(queryId, call, events);
    this.running.set(call, report);
    events.publish({ type: 'queryStarted', queryId, action: call.operator, site: call.site, properties });
    try {
      const result = await work(report);
      report.describe();
      events.publish({ type: 'queryEnded', queryId, continues });
      return result;
    } catch (error) {
      report.describe();
      events.publish({ type: 'queryEnded', queryId, error: reportOf(error), cancelled: report.isCancelled });
      throw error;
    } finally {
      this.running.delete(call);
    }
  }
}
