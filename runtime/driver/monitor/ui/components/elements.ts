// Every page is built from these elements. The `html` tag escapes all that is put into it, except other `html`.
import { html } from 'hono/html';
import { formatSite, type CallSite } from '../../../../shared/closure/call-site.js';
import { formatBytes } from '../../../../shared/settings/units.js';
import type { TaskInfo } from '../../../events/events.js';
import type { Finding } from '../../findings/finding.js';
import { formatCount, formatDuration, plural } from '../../../../shared/format.js';

export type Html = ReturnType<typeof html>;
export type Content = Html | string | number | false | undefined | Content[];

const MAX_FINDINGS = 5;

const TONES = {
  RUNNING: ['active', 'Running'],
  ACTIVE: ['active', 'Running'],
  SUCCEEDED: ['good', 'Succeeded'],
  SUCCESS: ['good', 'Succeeded'],
  COMPLETE: ['good', 'Succeeded'],
  FAILED: ['bad', 'Failed'],
  CANCELLED: ['quiet', 'Cancelled'],
  LOST: ['warn', 'Lost'],
  UNKNOWN: ['quiet', 'Unknown'],
  KILLED: ['quiet', 'Killed'],
  PENDING: ['quiet', 'Pending'],
  SKIPPED: ['quiet', 'Skipped'],
} as const;

export type Status = keyof typeof TONES;
type Tone = 'active' | 'good' | 'bad' | 'warn' | 'quiet';

export const toneOf = (status: Status): Tone => TONES[status][0];
export const labelOf = (status: Status): string => TONES[status][1];
export const badge = (tone: Tone, text: string): Html => html`<span class="badge ${tone}">${text}</span>`;
export const statusBadge = (status: Status): Html => badge(toneOf(status), labelOf(status));
export const muted = (content: Content): Html => html`<span class="muted">${content}</span>`;
export const link = (href: string, content: Content): Html => html`<a href="${href}">${content}</a>`;
export const note = (content: Content): Html => html`<p class="note">${content}</p>`;

export const NOTHING = muted('–');

export const bytes = (amount = 0): Content => (amount > 0 ? formatBytes(amount) : NOTHING);
export const count = (amount = 0): Content => (amount > 0 ? formatCount(amount) : NOTHING);
export const duration = (time?: number): Content => (time === undefined ? NOTHING : formatDuration(time));

export function sizeAndRecords(size = 0, records = 0): Content {
  // The tasks of a query read bytes, and do not count the rows in them.
  if (size > 0 && records === 0) return formatBytes(size);
  return size + records > 0 ? html`${formatBytes(size)} <small>${plural(records, 'record')}</small>` : NOTHING;
}

export function callSite(site: CallSite): Html {
  return html`<code class="muted" title="${site.file}:${site.line}">${formatSite(site)}</code>`;
}

/** Shows a time in UTC. The page's script converts it to the reader's time zone. */
export function timestamp(time: number | undefined): Content {
  if (time === undefined) return NOTHING;
  const iso = new Date(time).toISOString();
  return html`<time datetime="${iso}">${iso.slice(0, 19).replace('T', ' ')} UTC</time>`;
}

export function percent(part: number, whole: number): string {
  return `${(whole > 0 ? Math.min(100, (100 * part) / whole) : 0).toFixed(3)}%`;
}

export function meter(shares: [tone: Tone, amount: number][], whole: number, caption: Content): Html {
  const fills = shares.map(([tone, amount]) => html`<i class="${tone}" style="width:${percent(amount, whole)}"></i>`);
  return html`<div class="meter">
    <div aria-hidden="true">${fills}</div>
    <span>${caption}</span>
  </div>`;
}

export function taskProgress(done: number, running: number, failed: number, total: number): Html {
  const caption = [
    `${formatCount(done)}/${formatCount(total)}`,
    running > 0 && muted(`, ${running} running`),
    failed > 0 && html`<span class="bad-text">, ${plural(failed, 'failed attempt')}</span>`,
  ];
  return meter(
    [
      ['good', done],
      ['active', running],
    ],
    total,
    caption,
  );
}

export function summaryList(entries: ([name: string, value: Content] | false)[]): Html {
  const shown = entries.filter((entry) => entry !== false);
  return html`<dl class="facts">
    ${shown.map(
      ([name, value]) =>
        html`<div>
          <dt>${name}</dt>
          <dd>${value}</dd>
        </div>`,
    )}
  </dl>`;
}

export function section(title: string, content: Content, aside?: Content): Html {
  const id = title.toLowerCase().replaceAll(' ', '-');
  return html`<section id="${id}">
    <header>
      <h2>${title}</h2>
      ${aside}
    </header>
    ${content}
  </section>`;
}

export function legend(keys: [className: string, label: string][]): Html {
  return html`<ul class="legend">
    ${keys.map(([className, label]) => html`<li><i class="${className}"></i>${label}</li>`)}
  </ul>`;
}

export function failure(title: Content, summary: string, trace?: string, open = false): Html {
  const details =
    trace &&
    html`<details ${open && 'open'}>
      <summary>Stack trace</summary>
      <pre>${trace}</pre>
    </details>`;
  return html`<div class="callout failure">
    <h3>${title}</h3>
    <p class="message">${summary}</p>
    ${details}
  </div>`;
}

/** Links to the row of a task, on whichever page of its stage's table that is. */
export function taskLink({ stageId, stageAttempt, taskId, partition }: TaskInfo): Html {
  const href = `${stageHref({ id: stageId, attempt: stageAttempt })}?tasks.row=${taskId}#tasks-${taskId}`;
  return link(href, `Partition ${partition} (task ${taskId})`);
}

/** Shows a user's text of any length within a narrow column. */
export function shortText(text: string | undefined): Content {
  return text && html`<span class="short" title="${text}">${text}</span>`;
}

export function stageHref({ id, attempt }: { id: number; attempt: number }): string {
  return `stages/${id}/${attempt}`;
}

function findingCard({ kind, title, evidence, remedy, stageId, attempt }: Finding): Html {
  const advice = remedy.split('`').map((text, i) => (i % 2 === 1 ? html`<code>${text}</code>` : text));
  return html`<div class="callout finding" data-kind="${kind}">
    <h3>${title} ${link(stageHref({ id: stageId, attempt }), `Stage ${stageId}`)}</h3>
    <p>${evidence}</p>
    <p class="remedy">${advice}</p>
  </div>`;
}

/** Shows findings, the costliest first. */
export function findingCards(findings: Finding[], limit = MAX_FINDINGS): Content {
  const shown = findings.toSorted((a, b) => b.cost - a.cost).slice(0, limit);
  const others = findings.length - shown.length;
  return [
    shown.map(findingCard),
    others > 0 && note(`The pages of the stages have ${plural(others, 'smaller finding')}.`),
  ];
}
