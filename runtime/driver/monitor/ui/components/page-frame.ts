import { html } from 'hono/html';
import type { Ending } from '../../../events/events.js';
import type { StatusStore } from '../../store/status-store.js';
import { badge, statusBadge, timestamp, type Content, type Html } from './elements.js';

/** Every link is relative to the application's root, so the UI works behind a proxy at any path. */
export interface PageRequest {
  /** The path is relative to the application's root, such as `jobs/3`. */
  path: string;
  query: URLSearchParams;
  /** These relative URLs lead from this page to the application's root, and from there to the server's. */
  toApplication: string;
  toServer: string;
  store?: StatusStore;
}

export interface View extends PageRequest {
  store: StatusStore;
}

const LIVE_REFRESH_MS = 1000;
export const HISTORY_REFRESH_MS = 3000;
const REFRESH_AFTER_END_MS = 60_000;
const TABS = ['Jobs', 'Stages', 'SQL', 'Storage', 'Executors', 'Environment'];

/** A page that stands still gets 0. */
function refreshPeriodOf(store: StatusStore | undefined): number {
  if (!store || store.outcome === 'UNKNOWN') return 0;
  if (store.live) return store.ended === undefined ? LIVE_REFRESH_MS : 0;
  // A lost driver may have been only out of reach, and a program may fail just after it has stopped its context.
  const mayChange = store.ended === undefined || Date.now() - store.ended < REFRESH_AFTER_END_MS;
  return mayChange ? HISTORY_REFRESH_MS : 0;
}

function stateOf({ outcome, live }: StatusStore): Html {
  return live && outcome === 'RUNNING' ? badge('active', 'Live') : statusBadge(outcome);
}

function tabs(path: string): Html {
  const current = path.split('/')[0] || 'jobs';
  const links = TABS.map((tab) => {
    const href = tab.toLowerCase();
    return html`<a href="${href}" aria-current="${href === current ? 'page' : 'false'}">${tab}</a>`;
  });
  return html`<nav aria-label="Sections">${links}</nav>`;
}

/** This bar stays in view. The page's script shows the hidden badges and notices, by the root's `data-state`. */
function topBar({ store, path, toServer }: PageRequest): Html {
  const name = store?.application.appName;
  return html`<header id="top" class="top">
    <a class="brand" href="${toServer}"><img src="${toServer}assets/icon.svg" alt="" />Brazier</a>
    ${store && tabs(path)}
    <div class="application">
      <strong title="${name}">${name}</strong>
      <span id="state" role="status">
        <span class="when-current">${store && stateOf(store)}</span>
        <span class="when-paused">${badge('warn', 'Paused')}</span>
        <span class="when-offline">${badge('bad', 'No answer')}</span>
      </span>
    </div>
    <p class="notice when-offline">
      ${store?.live ? 'The driver has ended, is blocked or is out of reach.' : 'The server does not answer.'} This is
      the last that it said.
    </p>
  </header>`;
}

function causeOf(ending: Ending | undefined): Content {
  if (ending?.signal) return `, on ${ending.signal}`;
  return ending?.exitCode ? `, with exit code ${ending.exitCode}` : undefined;
}

function endOf({ ending, ended, lastEvent, live }: StatusStore): Content {
  if (ended === undefined) return !live && html`<li>Last sign of life ${timestamp(lastEvent)}</li>`;
  return [
    html`<li>Ended ${timestamp(ended)}${causeOf(ending)}</li>`,
    live && html`<li>This is the final state. The other pages have ended with the driver.</li>`,
  ];
}

function identity(store: StatusStore): Html {
  const { applicationId, master, attempt, time } = store.application;
  return html`<ul id="identity" class="identity">
    <li><code>${applicationId}</code>${attempt > 1 && `, attempt ${attempt}`}</li>
    <li>${master}</li>
    <li>Started ${timestamp(time)}</li>
    ${endOf(store)}
  </ul>`;
}

export function layout(
  request: PageRequest,
  title: string,
  heading: Content,
  content: Content,
  refreshPeriod = refreshPeriodOf(request.store),
): Html {
  const { store, toApplication, toServer } = request;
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
      <body data-refresh="${refreshPeriod}" data-live="${store?.live ? 'true' : 'false'}">
        ${topBar(request)} ${store && identity(store)}
        <main id="main">
          <h1>${heading}</h1>
          ${content}
        </main>
      </body>
    </html>`;
}
