// Reads the filter of the history's list from a request.
import type { Context } from 'hono';
import { OUTCOMES } from '../records/ending.js';
import type { ApplicationAttempt } from '../store/catalog.js';
import { badRequest, queryChoice } from './request.js';

const DAY = /^\d{4}-\d\d-\d\d$/;

function queryDay({ req }: Context, name: string): string | undefined {
  const text = req.query(name) || undefined;
  if (text === undefined || (DAY.test(text) && !Number.isNaN(Date.parse(text)))) return text;
  return badRequest(`${name} must be a day such as 2026-02-10, not "${text}".`);
}

/** Days are those of the reader's time zone, in which the page shows times. Swedish writes them as ISO 8601 does. */
function dayFormat({ req }: Context): Intl.DateTimeFormat {
  const timeZone = req.query('zone') || 'UTC';
  try {
    return new Intl.DateTimeFormat('sv', { timeZone });
  } catch {
    return badRequest(`zone must be a time zone such as Europe/Paris, not "${timeZone}".`);
  }
}

/** An empty parameter, as a form sends it, lets every run pass. */
export function runFilter(context: Context): (run: ApplicationAttempt) => boolean {
  const search = (context.req.query('search') ?? '').trim().toLowerCase();
  const outcome = context.req.query('outcome') && queryChoice(context, 'outcome', OUTCOMES, '');
  const from = queryDay(context, 'from');
  const to = queryDay(context, 'to');
  const format = dayFormat(context);
  return (run) => {
    if (outcome && run.outcome !== outcome) return false;
    if (from && format.format(run.started) < from) return false;
    if (to && format.format(run.started) > to) return false;
    return [run.appName, run.applicationId].some((text) => text.toLowerCase().includes(search));
  };
}
