import { Hono, type Context } from 'hono';
import type { Catalog, Run } from '../catalog.js';
import { groupBy } from '../group-by.js';
import { jobIn, openApplication, rddIn, stageIn, type WithStore } from '../lookup.js';
import { found, queryChoice, queryDate, queryFlag, queryNumber, queryQuantiles, statusFilter } from '../request.js';
import type { StageRecord, TaskRecord } from '../status/stage.js';
import { applicationData, environmentData, jobData } from './applications.js';
import { allExecutorsData } from './executors.js';
import { SPARK_VERSION } from './spark-terms.js';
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

function listApplications(context: Context, runs: Run[]) {
  const hasStatus = statusFilter(context, 'status', ['COMPLETED', 'RUNNING']);
  const period = (from: string, to: string) => [queryDate(context, from, -Infinity), queryDate(context, to, Infinity)];
  const [minStart, maxStart] = period('minDate', 'maxDate');
  const [minEnd, maxEnd] = period('minEndDate', 'maxEndDate');
  const inPeriod = ({ started, ended = Date.now() }: Run) =>
    started >= minStart && started <= maxStart && ended >= minEnd && ended <= maxEnd;
  return [...groupBy(runs, (run) => run.applicationId).values()]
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
  return [...stageIn(context).tasks.values()]
    .filter(statusFilter(context, 'status', TASK_STATUSES))
    .sort((a, b) => rankOf(a) - rankOf(b))
    .slice(offset, offset + queryNumber(context, 'length', 20))
    .map((task) => taskData(task, context.var.store));
}

function applicationRoutes(catalog: Catalog): Hono<WithStore> {
  const routes = new Hono<WithStore>();
  const answer = (path: string, data: (context: Context<WithStore>) => object) =>
    routes.get(path, openApplication(catalog), (context) => context.json(data(context)));
  answer('/jobs', (context) => {
    const jobs = [...context.var.store.jobs.values()].reverse();
    return jobs.filter(statusFilter(context, 'status', JOB_STATUSES)).map(jobData);
  });
  answer('/jobs/:job', (context) => jobData(jobIn(context)));
  answer('/stages', (context) => {
    const stages = context.var.store.stages.filter(statusFilter(context, 'status', STAGE_STATUSES));
    return stages.sort((a, b) => b.id - a.id || b.attempt - a.attempt).map((it) => describeStage(context, it, false));
  });
  answer('/stages/:stage', (context) =>
    context.var.store.attemptsOf(stageIn(context).id).map((stage) => describeStage(context, stage, true)),
  );
  answer('/stages/:stage/:attempt', (context) => describeStage(context, stageIn(context), true));
  answer('/stages/:stage/:attempt/taskList', listTasks);
  answer('/stages/:stage/:attempt/taskSummary', (context) => {
    const quantiles = queryQuantiles(context, '0.05,0.25,0.5,0.75,0.95');
    return found(taskSummary(stageIn(context), quantiles), 'successful task in that stage');
  });
  answer('/executors', (context) => allExecutorsData(context.var.store).filter(({ isActive }) => isActive));
  answer('/allexecutors', (context) => allExecutorsData(context.var.store));
  answer('/storage/rdd', ({ var: { store } }) => [...store.storage.rdds.values()].map((rdd) => rddData(rdd, store)));
  answer('/storage/rdd/:rdd', (context) => rddData(rddIn(context), context.var.store));
  answer('/environment', (context) => environmentData(context.var.store));
  return routes;
}

/** Spark's `/api/v1`. */
export function restRoutes(catalog: Catalog): Hono {
  const routes = new Hono();
  routes.get('/version', (context) => context.json({ spark: SPARK_VERSION }));
  routes.get('/applications', async (context) => context.json(listApplications(context, await catalog.list())));
  routes.get('/applications/:app', async (context) => {
    const id = context.req.param('app');
    const runs = groupBy(await catalog.list(), (run) => run.applicationId).get(id);
    return context.json(applicationData(found(runs, `application ${id}`)));
  });
  routes.route('/applications/:app', applicationRoutes(catalog));
  routes.route('/applications/:app/:run{[0-9]+}', applicationRoutes(catalog));
  return routes;
}
