import { Hono, type Context } from 'hono';
import type { ApplicationCatalog, ApplicationAttempt } from '../store/catalog.js';
import { groupBy } from '../records/group-by.js';
import {
  requestedJob,
  openApplication,
  requestedQuery,
  requestedRdd,
  requestedStage,
  type WithStore,
} from '../http/lookup.js';
import {
  orNotFound,
  pathNumber,
  queryChoice,
  queryDate,
  queryFlag,
  queryNumber,
  queryQuantiles,
  statusFilter,
} from '../http/request.js';
import type { QueryRecord } from '../records/query.js';
import type { StageRecord, TaskRecord } from '../records/stage.js';
import { applicationData, environmentData, jobData, withEnd } from './applications.js';
import { allExecutorsData } from './executors.js';
import { SPARK_VERSION, sparkStatus } from './spark-fields.js';
import { queryData } from './sql.js';
import { stageData, stageDetails } from './stages.js';
import { rddData } from './storage.js';
import { taskData, taskSummary } from './tasks.js';

const JOB_STATUSES = ['RUNNING', 'SUCCEEDED', 'FAILED', 'UNKNOWN'];
const STAGE_STATUSES = ['ACTIVE', 'COMPLETE', 'FAILED', 'PENDING', 'SKIPPED'];
const TASK_STATUSES = ['RUNNING', 'SUCCESS', 'FAILED', 'KILLED', 'PENDING', 'UNKNOWN'];

const runTimeOf = ({ metrics }: TaskRecord) => metrics.runTime ?? 0;
const TASK_ORDERS: Record<string, (task: TaskRecord) => number> = {
  ID: ({ info }) => info.taskId,
  runtime: runTimeOf,
  INCREASING_RUNTIME: runTimeOf,
  '-runtime': (task) => -runTimeOf(task),
  DECREASING_RUNTIME: (task) => -runTimeOf(task),
};

function listApplications(context: Context, runs: ApplicationAttempt[]) {
  const hasStatus = statusFilter(context, 'status', ['COMPLETED', 'RUNNING']);
  const period = (from: string, to: string) => [queryDate(context, from, -Infinity), queryDate(context, to, Infinity)];
  const [minStart, maxStart] = period('minDate', 'maxDate');
  const [minEnd, maxEnd] = period('minEndDate', 'maxEndDate');
  const inPeriod = ({ started, ended = Date.now() }: ApplicationAttempt) =>
    started >= minStart && started <= maxStart && ended >= minEnd && ended <= maxEnd;
  return [...groupBy(runs.map(withEnd), (run) => run.applicationId).values()]
    .filter(([last]) => hasStatus({ status: last.ended === undefined ? 'RUNNING' : 'COMPLETED' }))
    .filter((attempts) => attempts.some(inPeriod))
    .slice(0, queryNumber(context, 'limit', Infinity))
    .map(applicationData);
}

function describeStage(context: Context<WithStore>, stage: StageRecord, detailsByDefault: boolean) {
  const wanted = statusFilter(context, 'taskStatus', TASK_STATUSES);
  const details = queryFlag(context, 'details', detailsByDefault) && stageDetails(stage, context.var.store, wanted);
  const quantiles = queryFlag(context, 'withSummaries', false) && queryQuantiles(context, '0,0.25,0.5,0.75,1');
  return {
    ...stageData(stage),
    ...details,
    taskMetricsDistributions: quantiles ? taskSummary(stage, quantiles) : undefined,
  };
}

function listTasks(context: Context<WithStore>) {
  const rankOf = TASK_ORDERS[queryChoice(context, 'sortBy', Object.keys(TASK_ORDERS), 'ID')];
  const offset = queryNumber(context, 'offset', 0);
  return [...requestedStage(context).tasks.values()]
    .filter(statusFilter(context, 'status', TASK_STATUSES))
    .sort((a, b) => rankOf(a) - rankOf(b))
    .slice(offset, offset + queryNumber(context, 'length', 20))
    .map((task) => taskData(task, context.var.store));
}

function describeQuery(context: Context<WithStore>, query: QueryRecord) {
  const wanted = { details: queryFlag(context, 'details', true), plan: queryFlag(context, 'planDescription', true) };
  return queryData(query, context.var.store, wanted);
}

function listQueries(context: Context<WithStore>) {
  const offset = queryNumber(context, 'offset', 0);
  return [...context.var.store.queries.all.values()]
    .slice(offset, offset + queryNumber(context, 'length', 20))
    .map((query) => describeQuery(context, query));
}

function applicationRoutes(catalog: ApplicationCatalog): Hono<WithStore> {
  const routes = new Hono<WithStore>();
  const addRoute = (path: string, data: (context: Context<WithStore>) => object) =>
    routes.get(path, openApplication(catalog), (context) => context.json(data(context)));
  addRoute('/jobs', (context) => {
    const jobs = [...context.var.store.jobs.values()].reverse();
    return jobs.map(jobData).filter(statusFilter(context, 'status', JOB_STATUSES));
  });
  addRoute('/jobs/:job', (context) => jobData(requestedJob(context)));
  addRoute('/stages', (context) => {
    const hasStatus = statusFilter(context, 'status', STAGE_STATUSES);
    const stages = context.var.store.stages.filter(({ status }) => hasStatus({ status: sparkStatus(status) }));
    return stages.sort((a, b) => b.id - a.id || b.attempt - a.attempt).map((it) => describeStage(context, it, false));
  });
  addRoute('/stages/:stage', (context) =>
    context.var.store.attemptsOf(requestedStage(context).id).map((stage) => describeStage(context, stage, true)),
  );
  addRoute('/stages/:stage/:attempt', (context) => describeStage(context, requestedStage(context), true));
  addRoute('/stages/:stage/:attempt/taskList', listTasks);
  addRoute('/stages/:stage/:attempt/taskSummary', (context) => {
    const quantiles = queryQuantiles(context, '0.05,0.25,0.5,0.75,0.95');
    return orNotFound(taskSummary(requestedStage(context), quantiles), 'successful task in that stage');
  });
  addRoute('/executors', (context) => allExecutorsData(context.var.store).filter(({ isActive }) => isActive));
  addRoute('/allexecutors', (context) => allExecutorsData(context.var.store));
  addRoute('/storage/rdd', ({ var: { store } }) => [...store.storage.rdds.values()].map((rdd) => rddData(rdd, store)));
  addRoute('/storage/rdd/:rdd', (context) => rddData(requestedRdd(context), context.var.store));
  addRoute('/sql', listQueries);
  addRoute('/sql/:query', (context) => describeQuery(context, requestedQuery(context)));
  addRoute('/environment', (context) => environmentData(context.var.store));
  return routes;
}

async function attemptsOf(catalog: ApplicationCatalog, { req }: Context): Promise<ApplicationAttempt[]> {
  const id = req.param('app')!;
  const runs = groupBy(await catalog.list(), (run) => run.applicationId).get(id);
  // A log that is damaged is not listed, and opening it says why.
  if (!runs) await catalog.open(id);
  return orNotFound(runs, `application ${id}`);
}

/** Serves Spark's `/api/v1`. */
export function restRoutes(catalog: ApplicationCatalog): Hono {
  const routes = new Hono();
  routes.get('/version', (context) => context.json({ spark: SPARK_VERSION }));
  routes.get('/applications', async (context) => context.json(listApplications(context, await catalog.list())));
  routes.get('/applications/:app', async (context) =>
    context.json(applicationData(await attemptsOf(catalog, context))),
  );
  routes.get('/applications/:app/:run{[0-9]+}', async (context) => {
    const runs = await attemptsOf(catalog, context);
    const attempt = pathNumber(context, 'run');
    const index = runs.findIndex((run) => run.attempt === attempt);
    if (index < 0) await catalog.open(runs[0].applicationId, attempt);
    return context.json(orNotFound(applicationData(runs).attempts[index], `attempt ${attempt} of that application`));
  });
  routes.route('/applications/:app', applicationRoutes(catalog));
  routes.route('/applications/:app/:run{[0-9]+}', applicationRoutes(catalog));
  return routes;
}
