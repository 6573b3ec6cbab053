import { readFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { Hono, type Context } from 'hono';
import { requestedJob, requestedQuery, requestedRdd, requestedStage, type WithStore } from '../http/lookup.js';
import { orNotFound } from '../http/request.js';
import { cpuprofileOf } from '../profiles/cpuprofile.js';
import type { PageRequest, View } from './components/page-frame.js';
import { environmentPage } from './pages/environment.js';
import { executorsPage } from './pages/executors.js';
import { jobPage } from './pages/job.js';
import { jobsPage } from './pages/jobs.js';
import { queriesPage } from './pages/queries.js';
import { queryPage } from './pages/query.js';
import { stagePage, stagesPage } from './pages/stage.js';
import { rddPage, storagePage } from './pages/storage.js';
import type { Html } from './components/elements.js';

/** A page of the history lies below the three segments of `history/APP/ATTEMPT`. */
const HISTORY_DEPTH = 3;

const assetUrl = (name: string) => new URL(`assets/${name}`, import.meta.url);
const ASSETS = new Map<string, [type: string, file: URL | string]>([
  ['style.css', ['text/css', assetUrl('style.css')]],
  ['charts.css', ['text/css', assetUrl('charts.css')]],
  ['icon.svg', ['image/svg+xml', assetUrl('icon.svg')]],
  ['morph.js', ['text/javascript', assetUrl('morph.js')]],
  ['live.js', ['text/javascript', assetUrl('live.js')]],
  ['morphdom.js', ['text/javascript', createRequire(import.meta.url).resolve('morphdom/dist/morphdom-esm.js')]],
]);

export function assetRoutes(): Hono {
  return new Hono().get('/:name', async (context) => {
    const [type, file] = orNotFound(ASSETS.get(context.req.param('name')), 'such file');
    return context.body(await readFile(file, 'utf8'), 200, { 'content-type': type, 'cache-control': 'max-age=60' });
  });
}

export function requestOf(context: Context<WithStore>): PageRequest {
  const { pathname, searchParams } = new URL(context.req.url);
  const store = context.get('store') as PageRequest['store'];
  const depth = store && !store.live ? HISTORY_DEPTH : 0;
  const segments = pathname.split('/').slice(1 + depth);
  const up = (levels: number) => (levels > 0 ? '../'.repeat(levels) : './');
  // Without its closing slash, a browser takes an application's root for a file in the folder above.
  const toApplication = segments.length === 0 ? `./${store?.application.attempt}/` : up(segments.length - 1);
  return { path: segments.join('/'), query: searchParams, toApplication, toServer: up(depth), store };
}

/** `render` gives the page as it is at the time of the call. */
type Respond = (context: Context<WithStore>, render: () => Html) => Response | Promise<Response>;

export function pageRoutes(respond: Respond = (context, render) => context.html(render())): Hono<WithStore> {
  const routes = new Hono<WithStore>();
  const page = (path: string, render: (view: View, context: Context<WithStore>) => Html) =>
    routes.get(path, (context) =>
      respond(context, () => render({ ...requestOf(context), store: context.var.store }, context)),
    );
  page('/', jobsPage);
  page('/jobs', jobsPage);
  page('/jobs/:job', (view, context) => jobPage(view, requestedJob(context)));
  page('/stages', stagesPage);
  page('/stages/:stage/:attempt?', (view, context) => stagePage(view, requestedStage(context)));
  routes.get('/stages/:stage/:attempt/profile', (context) => {
    const { id, attempt, profile } = requestedStage(context);
    const { nodes } = orNotFound(profile, `profile of stage ${id}`);
    context.header('content-disposition', `attachment; filename="stage-${id}-${attempt}.cpuprofile"`);
    return context.json(cpuprofileOf(nodes));
  });
  page('/sql', queriesPage);
  page('/sql/:query', (view, context) => queryPage(view, requestedQuery(context)));
  page('/storage', storagePage);
  page('/storage/:rdd', (view, context) => rddPage(view, requestedRdd(context)));
  page('/executors', executorsPage);
  page('/environment', environmentPage);
  return routes;
}
