// Finds what a path names, for the pages and the REST API alike.
import type { Context, MiddlewareHandler } from 'hono';
import type { Catalog } from './catalog.js';
import { found, pathNumber } from './request.js';
import type { JobRecord } from './status/job.js';
import type { StageRecord } from './status/stage.js';
import type { CachedRdd } from './status/storage.js';
import type { StatusStore } from './status/store.js';

export interface WithStore {
  Variables: { store: StatusStore };
}

export function openApplication(catalog: Catalog): MiddlewareHandler<WithStore> {
  return async (context, next) => {
    const id = context.req.param('app')!;
    const attempt = context.req.param('run') === undefined ? undefined : pathNumber(context, 'run');
    context.set('store', found(await catalog.open(id, attempt), `application ${id}`));
    await next();
  };
}

export function jobIn(context: Context<WithStore>): JobRecord {
  const id = pathNumber(context, 'job');
  return found(context.var.store.jobs.get(id), `job ${id}`);
}

/** Without an attempt in the path, the last one. */
export function stageIn(context: Context<WithStore>): StageRecord {
  const id = pathNumber(context, 'stage');
  const { store } = context.var;
  if (context.req.param('attempt') === undefined) return found(store.attemptsOf(id).at(-1), `stage ${id}`);
  const attempt = pathNumber(context, 'attempt');
  return found(store.stage(id, attempt), `attempt ${attempt} of stage ${id}`);
}

export function rddIn(context: Context<WithStore>): CachedRdd {
  const id = pathNumber(context, 'rdd');
  return found(context.var.store.storage.rdds.get(id), `cached RDD ${id}`);
}
