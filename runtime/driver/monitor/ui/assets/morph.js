// Changes a part of the page into its newer form, and leaves alone what the reader is doing there.
/* global document */
import morphdom from './morphdom.js';

export function localizeTimes(root) {
  const today = new Date().toDateString();
  for (const time of root.querySelectorAll('time')) {
    const date = new Date(time.dateTime);
    const day = date.toDateString() === today ? '' : `${date.toLocaleDateString()} `;
    time.textContent = day + date.toTimeString().slice(0, 8);
    time.title = date.toString();
  }
}

/** Describes an element by what it is to the reader. Its place would not do, since new rows push it down. */
function identityOf(element) {
  if (element.id) return element.id;
  const label = element.getAttribute('href') ?? element.closest('.callout')?.querySelector('.message')?.textContent;
  return JSON.stringify([element.closest('section')?.id, element.tagName, label]);
}

function findAgain(root, tagName, identity) {
  return [...root.querySelectorAll(tagName)].find((element) => identityOf(element) === identity);
}

function needsUpdate(shown, next) {
  // A form holds what the reader has typed.
  return shown.tagName !== 'FORM' && !shown.isEqualNode(next);
}

export function morph(shown, next) {
  for (const details of shown.querySelectorAll('details')) {
    const again = findAgain(next, 'details', identityOf(details));
    if (again) again.open = details.open;
  }
  const focused = document.activeElement;
  const identity = identityOf(focused);
  const hadFocus = focused !== shown && shown.contains(focused);
  morphdom(shown, next, { onBeforeElUpdated: needsUpdate });
  const keptFocus = document.activeElement === focused && identityOf(focused) === identity;
  if (!hadFocus || keptFocus) return;
  const again = findAgain(shown, focused.tagName, identity);
  if (again) again.focus({ preventScroll: true });
  else focused.blur();
}
