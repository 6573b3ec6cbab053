import { Hono, type Context } from 'hono';
import type { History } from '../event-log/history.js';
import { openApplication, type WithStore } from '../http/lookup.js';
import { badRequest, orNotFound } from '../http/request.js';
import { runFilter } from '../http/run-filter.js';
import type { StatusStore } from '../store/status-store.js';
import { comparePage } from './pages/compare.js';
import { historyPage } from './pages/history.js';
import { parseRunKey } from './pages/runs.js';
import { pageRoutes, requestOf } from './routes.js';

async function requestedRun(history: History, { req }: Context, name: string): Promise<StatusStore | undefined> {
  const key = req.query(name);
  if (!key) return undefined;
  const { applicationId, attempt } =
    parseRunKey(key) ?? badRequest(`${name} must be APPLICATION/ATTEMPT, not "${key}".`);
  return orNotFound(await history.open(applicationId, attempt), `application ${applicationId}`);
}

export function historyRoutes(history: History): Hono<WithStore> {
  const routes = new Hono<WithStore>();
  routes.get('/', async (context) => {
    const isWanted = runFilter(context);
    return context.html(historyPage(requestOf(context), history.folder, await history.listLogs(), isWanted));
  });
  routes.get('/compare', async (context) => {
    const runs = await history.list();
    const a = await requestedRun(history, context, 'a');
    const b = await requestedRun(history, context, 'b');
    return context.html(comparePage(requestOf(context), runs, a && b && { a, b }));
  });
  routes.use('/history/:app/:run/*', openApplication(history));
  return routes.route('/history/:app/:run', pageRoutes());
}
