// This app answers every request to the Web UI's port. It is loaded with the first request.
import type { RequestListener } from 'node:http';
import { getRequestListener, type HttpBindings } from '@hono/node-server';
import { RESPONSE_ALREADY_SENT } from '@hono/node-server/utils/response';
import { Hono, type MiddlewareHandler } from 'hono';
import { HTTPException } from 'hono/http-exception';
import { secureHeaders } from 'hono/secure-headers';
import { hasCode, messageOf } from '../../shared/errors.js';
import { hideSecrets } from '../../shared/log/secrets.js';
import { liveCatalog, type ApplicationCatalog } from './store/catalog.js';
import { isDamage, type History } from './event-log/history.js';
import type { FinalPages } from './final-pages.js';
import type { WithStore } from './http/lookup.js';
import { restRoutes } from './rest/routes.js';
import type { StatusStore } from './store/status-store.js';
import { historyRoutes } from './ui/history-routes.js';
import { damagedLogPage, problemPage, unreachableLogsPage } from './ui/pages/problem.js';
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

function pageFor(error: Error): typeof problemPage {
  if (isDamage(error)) return damagedLogPage;
  return hasCode(error, 'S3_FAILED') ? unreachableLogsPage : problemPage;
}

function commonApp(catalog: ApplicationCatalog): Hono<WithStore> {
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
    return context.html(pageFor(error)(requestOf(context), messageOf(error)), status);
  });
  return app;
}

function listenerOf(app: Hono<WithStore>): RequestListener {
  // The process is the user's, so its Request and Response stay Node's own.
  return getRequestListener(app.fetch, { overrideGlobalObjects: false });
}

function withStore(store: StatusStore): MiddlewareHandler<WithStore> {
  return (context, next) => {
    context.set('store', store);
    return next();
  };
}

/** Answers a page's own URL with a stream, through which that page comes once more when the application ends. */
function finalPageListener(store: StatusStore, finalPages: FinalPages): RequestListener {
  const routes = pageRoutes((context, render) => {
    finalPages.add((context.env as HttpBindings).outgoing, () => {
      try {
        return String(render());
      } catch (error) {
        return String(problemPage(requestOf(context), messageOf(error)));
      }
    });
    return RESPONSE_ALREADY_SENT;
  });
  return listenerOf(new Hono<WithStore>({ strict: false }).use(withStore(store)).route('/', routes));
}

export function driverListener(store: StatusStore, finalPages: FinalPages): RequestListener {
  const app = commonApp(liveCatalog(store));
  app.get('/metrics', async (context) => {
    const registry = (await import('./metrics.js')).registryOf(store);
    return context.body(await registry.metrics(), 200, { 'content-type': registry.contentType });
  });
  const answer = listenerOf(app.use(withStore(store)).route('/', pageRoutes()));
  const stream = finalPageListener(store, finalPages);
  return (request, response) => {
    const wantsStream = request.method === 'GET' && request.headers.accept === 'text/event-stream';
    return wantsStream ? stream(request, response) : answer(request, response);
  };
}

export function historyListener(history: History): RequestListener {
  return listenerOf(commonApp(history).route('/', historyRoutes(history)));
}
