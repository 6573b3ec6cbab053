import { failure, note, type Html } from '../components/elements.js';
import { HISTORY_REFRESH_MS, layout, type PageRequest } from '../components/page-frame.js';

export function problemPage(request: PageRequest, message: string): Html {
  return layout(request, 'Not available', 'Not available', note(message));
}

export function damagedLogPage(request: PageRequest, message: string): Html {
  return layout(request, 'Damaged log', 'Damaged log', failure('This event log is damaged', message));
}

/** The cause may pass, so this page keeps asking. */
export function unreachableLogsPage(request: PageRequest, message: string): Html {
  const content = failure('The event logs cannot be read', message);
  return layout(request, 'Not available', 'Not available', content, HISTORY_REFRESH_MS);
}
