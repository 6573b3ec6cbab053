// Keeps a page up to date by fetching it again, and says so when it is not. Every page also works without this.
/* global document, DOMParser, EventSource, getSelection, history, location, addEventListener */
import { localizeTimes, morph } from './morph.js';

/** The driver shares its thread with the user's program, so a page waits this many times as long as a refresh took. */
const PAUSE_FACTOR = 10;
/** After this long the page says that no answer has come, and goes on waiting. */
const NO_ANSWER_MS = 3000;
const REQUEST_TIMEOUT_MS = 30_000;

let timer;
let latestRequest = 0;
let isOffline = false;
/** This is the newest body, while it waits for the reader to finish with a selection. */
let heldBody;
/** The driver sends the page's final state through this stream. */
let finalPageStream;

const refreshPeriod = () => Number(document.body.dataset.refresh);
const hasSelection = () => String(getSelection()) !== '';

function showState() {
  const isPaused = hasSelection() && refreshPeriod() > 0;
  const stateIfOnline = isPaused ? 'paused' : 'current';
  document.documentElement.dataset.state = isOffline ? 'offline' : stateIfOnline;
}

function setOffline(value) {
  isOffline = value;
  showState();
}

function show(text) {
  const { body } = new DOMParser().parseFromString(text, 'text/html');
  if (!body.dataset.refresh) throw new Error('The answer is from a proxy.');
  localizeTimes(body);
  heldBody = hasSelection() ? body : undefined;
  if (heldBody) {
    // The outcome shows at once, even while the rest waits.
    document.body.dataset.refresh = body.dataset.refresh;
    document.querySelector('#state').innerHTML = body.querySelector('#state').innerHTML;
  } else {
    morph(document.body, body);
  }
  setOffline(false);
}

function listenForFinalPage() {
  if (document.body.dataset.live !== 'true' || refreshPeriod() === 0) return;
  const url = location.origin + location.pathname + location.search;
  if (finalPageStream?.url === url && finalPageStream.readyState !== EventSource.CLOSED) return;
  finalPageStream?.close();
  const stream = new EventSource(url);
  finalPageStream = stream;
  stream.addEventListener('evicted', () => stream.close());
  stream.addEventListener('error', () => {
    // The browser would connect again, and might reach the next program that takes the port.
    if (isOffline || refreshPeriod() === 0) stream.close();
  });
  stream.addEventListener('message', ({ data }) => {
    // An answer that is still on its way is older than this one.
    latestRequest++;
    clearTimeout(timer);
    show(JSON.parse(data));
  });
}

async function refresh() {
  latestRequest++;
  const request = latestRequest;
  const startedAt = performance.now();
  const noteSilence = () => {
    if (request === latestRequest) setOffline(true);
  };
  const noAnswerTimer = setTimeout(noteSilence, NO_ANSWER_MS);
  try {
    const response = await fetch(location.href, { signal: AbortSignal.timeout(REQUEST_TIMEOUT_MS) });
    const text = await response.text();
    if (request !== latestRequest) return;
    show(text);
    if (response.ok) listenForFinalPage();
  } catch {
    noteSilence();
  } finally {
    clearTimeout(noAnswerTimer);
  }
  schedule(isOffline ? 0 : PAUSE_FACTOR * (performance.now() - startedAt));
}

function schedule(pause = 0) {
  const period = refreshPeriod();
  clearTimeout(timer);
  if (period === 0) return;
  const refreshIfWatched = () => (document.hidden ? schedule() : refresh());
  timer = setTimeout(refreshIfWatched, Math.max(period, Math.min(pause, 10 * period)));
}

/** Moves the view and the focus to the pager above a table, where its new rows begin. */
function showTopOfTable(name, label) {
  const pager = document.getElementById(`${name}-pager-above`);
  const step = document.getElementById(`${name}-${label}-above`) ?? pager;
  step?.focus({ preventScroll: true });
  pager?.scrollIntoView({ block: 'start' });
}

// Sorting and paging do not load the page anew, so they keep the keyboard's focus.
addEventListener('click', async (event) => {
  const link = event.target.closest('a[data-in-place]');
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  const { pager } = link.dataset;
  const label = link.textContent.trim();
  getSelection().removeAllRanges();
  history.pushState(null, '', link.href);
  await refresh();
  if (pager) showTopOfTable(pager, label);
});
addEventListener('popstate', refresh);
document.addEventListener('visibilitychange', () => {
  if (!document.hidden && refreshPeriod() > 0) void refresh();
});
document.addEventListener('selectionchange', () => {
  if (heldBody && !hasSelection()) {
    morph(document.body, heldBody);
    heldBody = undefined;
  }
  showState();
});

for (const input of document.querySelectorAll('input[name="zone"]')) {
  input.value = Intl.DateTimeFormat().resolvedOptions().timeZone;
}
localizeTimes(document);
listenForFinalPage();
schedule();
