import { html } from 'hono/html';
import type { StatusStore } from '../status/store.js';
import { badge, muted, type Content, type Html } from './parts.js';

/** Every link is relative to the application's root, so the UI works behind a proxy at any path. */
export interface PageRequest {
  /** From the application's root, such as `jobs/3`. */
  path: string;
  query: URLSearchParams;
  /** The way from this page up to the application's root, and from there up to the server's. */
  toApplication: string;
  toServer: string;
  store?: StatusStore;
}

export interface View extends PageRequest {
  store: StatusStore;
}

const TABS = ['Jobs', 'Stages', 'Storage', 'Executors', 'Environment'];

function stateOf({ ended, live }: StatusStore): Html {
  if (ended !== undefined) return badge('quiet', 'Finished');
  return live ? badge('active', 'Live') : badge('warn', 'Incomplete');
}

function applicationBar(store: StatusStore, path: string): Html {
  const { appName, master, attempt } = store.application;
  const current = path.split('/')[0] || 'jobs';
  const tabs = TABS.map((tab) => {
    const href = tab.toLowerCase();
    return html`<a href="${href}" aria-current="${href === current ? 'page' : 'false'}">${tab}</a>`;
  });
  return html`<nav aria-label="Sections">${tabs}</nav>
    <div class="application">
      <strong>${appName}</strong>${muted(attempt > 1 ? `${master}, attempt ${attempt}` : master)}${stateOf(store)}
    </div>`;
}

export function layout(request: PageRequest, title: string, heading: Content, content: Content): Html {
  const { store, path, toApplication, toServer } = request;
  const incomplete = store && !store.live && store.ended === undefined;
  const refresh = store?.live ? 1000 : incomplete ? 10_000 : 0;
  return html`<!doctype html>
    <html lang="en">
      <head>
        <meta charset="utf-8" />
        <meta name="viewport" content="width=device-width, initial-scale=1" />
        <title>${title} · ${store?.application.appName ?? 'Brazier'}</title>
        <base href="${toApplication}" />
        <link rel="icon" href="${toServer}assets/icon.svg" />
        <link rel="stylesheet" href="${toServer}assets/style.css" />
        <link rel="stylesheet" href="${toServer}assets/charts.css" />
        <script type="module" src="${toServer}assets/live.js"></script>
      </head>
      <body data-refresh="${refresh}">
        <header class="top">
          <a class="brand" href="${toServer}"><img src="${toServer}assets/icon.svg" alt="" />Brazier</a>
          ${store && applicationBar(store, path)}
        </header>
        <p id="offline" class="banner" role="status" hidden>
          The server does not answer. This is the last that it said.
        </p>
        ${incomplete && html`<p class="banner">This log has no end: the driver crashed, exited without stopping, or still runs.</p>`}
        <main>
          <h1>${heading}</h1>
          ${content}
        </main>
      </body>
    </html>`;
}
