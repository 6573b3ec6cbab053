// These cards lead the Jobs page. They say why the program failed, and show the errors that it caught.
import { html } from 'hono/html';
import type { FailedAction } from '../../records/ending.js';
import { errorTextOf, type ErrorText } from '../../records/error-text.js';
import type { JobRecord } from '../../records/job.js';
import type { StatusStore } from '../../store/status-store.js';
import {
  callSite,
  failure,
  link,
  muted,
  taskLink,
  timestamp,
  type Content,
  type Html,
} from '../components/elements.js';

interface Failure {
  title: string;
  /** This leads to the place of the error. */
  place: Content;
  error: ErrorText;
}

function jobFailure({ id, site, fatalTask, error }: JobRecord): Failure {
  const place = html`${link(`jobs/${id}`, `Job ${id}`)} ${fatalTask && taskLink(fatalTask)} ${callSite(site)}`;
  return { title: 'Failed job', place, error: error! };
}

function actionFailure({ action, site, time, error }: FailedAction): Failure {
  return { title: 'Failed action', place: html`${muted(action)} ${callSite(site)} ${muted(timestamp(time))}`, error };
}

function card({ title, place, error }: Failure): Html {
  return failure([title, ' ', place], error.summary, error.trace);
}

function outcomeNotice({ outcome, ending, lastEvent }: StatusStore): Content {
  if (outcome === 'FAILED' && !ending?.error) {
    return failure('The program failed', `It exited with code ${ending?.exitCode}, and threw no uncaught error.`);
  }
  if (outcome !== 'LOST') return undefined;
  return html`<div class="callout warn">
    <h3>The driver was lost</h3>
    <p>
      Its last sign of life was at ${timestamp(lastEvent)}. It was killed, ran out of memory, or can no longer write its
      event log.
    </p>
  </div>`;
}

export function failureCards(store: StatusStore): Content {
  const { error: uncaught, site } = store.ending ?? {};
  const failedJobs = [...store.jobs.values()].filter(({ status }) => status === 'FAILED');
  const jobs = failedJobs.sort((a, b) => b.ended! - a.ended!).map(jobFailure);
  const actions = [...store.failedActions].reverse().map(actionFailure);
  const recent = [...actions, ...jobs.slice(0, 1)];
  if (!uncaught) return [outcomeNotice(store), recent.map(card)];
  const error = errorTextOf(uncaught);
  const origin = [...actions, ...jobs].find((each) => error.summary.includes(each.error.summary));
  return [
    card({ title: 'The program failed', place: origin?.place ?? (site && callSite(site)), error }),
    recent.filter((each) => each !== origin).map(card),
  ];
}
