// Keeps a page up to date by fetching it again and changing only what differs. Every page also works without this.
/* global document, DOMParser, getSelection, history, location, addEventListener */
import morphdom from './morphdom.js';

/** The driver shares its thread with the user's program, so it gets at least this many times its effort as rest. */
const REST_FACTOR = 10;

let timer;
let latestRequest = 0;

function localizeTimes(root) {
  const today = new Date().toDateString();
  for (const time of root.querySelectorAll('time')) {
    const date = new Date(time.dateTime);
    const day = date.toDateString() === today ? '' : `${date.toLocaleDateString()} `;
    time.textContent = day + date.toTimeString().slice(0, 8);
    time.title = date.toString();
  }
}

function keepReadersChoices(shown, next) {
  if (shown.tagName === 'DETAILS') next.open = shown.open;
  return !shown.isEqualNode(next);
}

async function refresh() {
  const request = ++latestRequest;
  const began = performance.now();
  try {
    const text = await (await fetch(location.href)).text();
    if (request !== latestRequest) return;
    const { body } = new DOMParser().parseFromString(text, 'text/html');
    if (!body.dataset.refresh) throw new Error('The answer is from a proxy.');
    localizeTimes(body);
    morphdom(document.body, body, { onBeforeElUpdated: keepReadersChoices });
  } catch {
    document.querySelector('#offline').hidden = false;
  }
  schedule(REST_FACTOR * (performance.now() - began));
}

function schedule(rest = 0) {
  const period = Number(document.body.dataset.refresh);
  clearTimeout(timer);
  if (period === 0) return;
  const whenWatched = () => (document.hidden || String(getSelection()) ? schedule() : refresh());
  timer = setTimeout(whenWatched, Math.max(period, Math.min(rest, 10 * period)));
}

// Sorting and paging keep the scroll position and the keyboard's focus.
addEventListener('click', (event) => {
  const link = event.target.closest('a[data-in-place]');
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  history.pushState(null, '', link.href);
  void refresh();
});
addEventListener('popstate', refresh);

localizeTimes(document);
schedule();
