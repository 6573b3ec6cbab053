// These functions find the record that a request's path names, for the pages and the REST API alike.
import type { Context, MiddlewareHandler } from 'hono';
import type { ApplicationCatalog } from '../store/catalog.js';
import { orNotFound, pathNumber } from './request.js';
import type { JobRecord } from '../records/job.js';
import type { QueryRecord } from '../records/query.js';
import type { StageRecord } from '../records/stage.js';
import type { CachedRdd } from '../records/storage.js';
import type { StatusStore } from '../store/status-store.js';

export interface WithStore {
  Variables: { store: StatusStore };
}

export function openApplication(catalog: ApplicationCatalog): MiddlewareHandler<WithStore> {
  return async (context, next) => {
    const id = context.req.param('app')!;
    const attempt = context.req.param('run') === undefined ? undefined : pathNumber(context, 'run');
    context.set('store', orNotFound(await catalog.open(id, attempt), `application ${id}`));
    await next();
  };
}

export function requestedJob(context: Context<WithStore>): JobRecord {
  const id = pathNumber(context, 'job');
  return orNotFound(context.var.store.jobs.get(id), `job ${id}`);
}

export function requestedQuery(context: Context<WithStore>): QueryRecord {
  const id = pathNumber(context, 'query');
  return orNotFound(context.var.store.queries.all.get(id), `query ${id}`);
}

/** Returns the stage attempt that the path names, or the stage's last attempt if it names none. */
export function requestedStage(context: Context<WithStore>): StageRecord {
  const id = pathNumber(context, 'stage');
  const { store } = context.var;
  if (context.req.param('attempt') === undefined) return orNotFound(store.attemptsOf(id).at(-1), `stage ${id}`);
  const attempt = pathNumber(context, 'attempt');
  return orNotFound(store.stage(id, attempt), `attempt ${attempt} of stage ${id}`);
}

export function requestedRdd(context: Context<WithStore>): CachedRdd {
  const id = pathNumber(context, 'rdd');
  return orNotFound(context.var.store.storage.rdds.get(id), `cached RDD ${id}`);
}
