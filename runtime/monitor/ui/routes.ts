import { readFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { Hono, type Context } from 'hono';
import { jobIn, rddIn, stageIn, type WithStore } from '../lookup.js';
import { found } from '../request.js';
import type { PageRequest, View } from './layout.js';
import { environmentPage } from './pages/environment.js';
import { executorsPage } from './pages/executors.js';
import { jobPage } from './pages/job.js';
import { jobsPage } from './pages/jobs.js';
import { stagePage, stagesPage } from './pages/stage.js';
import { rddPage, storagePage } from './pages/storage.js';
import type { Html } from './parts.js';

/** The segments of `history/APP/ATTEMPT`. */
const HISTORY_DEPTH = 3;

const own = (name: string) => new URL(`assets/${name}`, import.meta.url);
const ASSETS = new Map<string, [type: string, file: URL | string]>([
  ['style.css', ['text/css', own('style.css')]],
  ['charts.css', ['text/css', own('charts.css')]],
  ['icon.svg', ['image/svg+xml', own('icon.svg')]],
  ['live.js', ['text/javascript', own('live.js')]],
  ['morphdom.js', ['text/javascript', createRequire(import.meta.url).resolve('morphdom/dist/morphdom-esm.js')]],
]);

export function assetRoutes(): Hono {
  return new Hono().get('/:name', async (context) => {
    const [type, file] = found(ASSETS.get(context.req.param('name')), 'such file');
    return context.body(await readFile(file, 'utf8'), 200, { 'content-type': type, 'cache-control': 'max-age=60' });
  });
}

export function requestOf(context: Context<WithStore>): PageRequest {
  const { pathname, searchParams } = new URL(context.req.url);
  const store = context.get('store') as PageRequest['store'];
  const depth = store && !store.live ? HISTORY_DEPTH : 0;
  const segments = pathname.split('/').slice(1 + depth);
  const up = (levels: number) => (levels > 0 ? '../'.repeat(levels) : './');
  // Without its closing slash, an application's root is a file of the folder above.
  const toApplication = segments.length === 0 ? `./${store?.application.attempt}/` : up(segments.length - 1);
  return { path: segments.join('/'), query: searchParams, toApplication, toServer: up(depth), store };
}

export function pageRoutes(): Hono<WithStore> {
  const routes = new Hono<WithStore>();
  const page = (path: string, render: (view: View, context: Context<WithStore>) => Html) =>
    routes.get(path, (context) => context.html(render({ ...requestOf(context), store: context.var.store }, context)));
  page('/', jobsPage);
  page('/jobs', jobsPage);
  page('/jobs/:job', (view, context) => jobPage(view, jobIn(context)));
  page('/stages', stagesPage);
  page('/stages/:stage/:attempt?', (view, context) => stagePage(view, stageIn(context)));
  page('/storage', storagePage);
  page('/storage/:rdd', (view, context) => rddPage(view, rddIn(context)));
  page('/executors', executorsPage);
  page('/environment', environmentPage);
  return routes;
}
