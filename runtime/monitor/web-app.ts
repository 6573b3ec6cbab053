// Everything that the UI's port answers. It is loaded with the first request.
import type { RequestListener } from 'node:http';
import { getRequestListener } from '@hono/node-server';
import { Hono } from 'hono';
import { HTTPException } from 'hono/http-exception';
import { secureHeaders } from 'hono/secure-headers';
import { messageOf } from '../errors.js';
import { hideSecrets } from '../log/secrets.js';
import { liveCatalog, type Catalog } from './catalog.js';
import type { History } from './event-log/history.js';
import { openApplication, type WithStore } from './lookup.js';
import { restRoutes } from './rest/routes.js';
import type { StatusStore } from './status/store.js';
import { historyPage } from './ui/pages/history.js';
import { problemPage } from './ui/pages/problem.js';
import { assetRoutes, pageRoutes, requestOf } from './ui/routes.js';

const OWN_FILES_ONLY = {
  defaultSrc: ["'none'"],
  scriptSrc: ["'self'"],
  // Bars and graph nodes are placed by style attributes.
  styleSrc: ["'self'", "'unsafe-inline'"],
  imgSrc: ["'self'"],
  connectSrc: ["'self'"],
  baseUri: ["'self'"],
};

function commonApp(catalog: Catalog): Hono<WithStore> {
  const app = new Hono<WithStore>({ strict: false });
  app.use(
    secureHeaders({
      contentSecurityPolicy: OWN_FILES_ONLY,
      strictTransportSecurity: false,
      crossOriginOpenerPolicy: false,
      originAgentCluster: false,
    }),
  );
  app.route('/assets', assetRoutes());
  app.use(async (context, next) => {
    await next();
    // An error or a name may quote a URL with its password.
    context.res = new Response(hideSecrets(await context.res.text()), context.res);
    context.header('cache-control', 'no-store');
  });
  app.route('/api/v1', restRoutes(catalog));
  app.notFound(({ req }) => {
    throw new HTTPException(404, { message: `There is no page ${req.path}.` });
  });
  app.onError((error, context) => {
    const status = error instanceof HTTPException ? error.status : 500;
    if (context.req.path.startsWith('/api/')) return context.text(`${messageOf(error)}\n`, status);
    return context.html(problemPage(requestOf(context), messageOf(error)), status);
  });
  return app;
}

function listenerOf(app: Hono<WithStore>): RequestListener {
  // The process is the user's, so its Request and Response stay Node's own.
  return getRequestListener(app.fetch, { overrideGlobalObjects: false });
}

export function driverListener(store: StatusStore): RequestListener {
  const app = commonApp(liveCatalog(store));
  app.get('/metrics', async (context) => {
    const registry = (await import('./metrics.js')).registryOf(store);
    return context.body(await registry.metrics(), 200, { 'content-type': registry.contentType });
  });
  app.use((context, next) => {
    context.set('store', store);
    return next();
  });
  return listenerOf(app.route('/', pageRoutes()));
}

export function historyListener(history: History): RequestListener {
  const app = commonApp(history);
  app.get('/', async (context) =>
    context.html(historyPage(requestOf(context), history.folder, await history.survey())),
  );
  app.use('/history/:app/:run/*', openApplication(history));
  return listenerOf(app.route('/history/:app/:run', pageRoutes()));
}
