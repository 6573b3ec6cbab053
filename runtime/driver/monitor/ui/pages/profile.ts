import { html } from 'hono/html';
import { formatDuration, formatShare } from '../../../../shared/format.js';
import { timeSpentIn, type HotFunction, type TimeSpent } from '../../profiles/hot-functions.js';
import type { StageRecord } from '../../records/stage.js';
import { callSite, duration, legend, meter, muted, note, percent, section, stageHref } from '../components/elements.js';
import type { Content, Html } from '../components/elements.js';
import type { View } from '../components/page-frame.js';
import { numberColumn, table } from '../components/table.js';

const FUNCTIONS_SHOWN = 15;
/** A stage without a profile tells how to get one, once its tasks have run for this long. */
const SLOW_STAGE_MS = 5000;

const PARTS = [
  ['user', 'active', 'Your functions'],
  ['brazier', 'writing', 'Brazier and Node'],
  ['garbage', 'fetching', 'Garbage collection'],
  ['waiting', 'waiting', 'Waiting for I/O, promises or DuckDB'],
] as const;

function division(spent: TimeSpent, total: number): Html {
  const parts = PARTS.filter(([part]) => spent[part] > 0);
  const fills = parts.map(([part, tone]) => html`<i class="${tone}" style="width:${percent(spent[part], total)}"></i>`);
  return html`<div class="division padded">
    <div aria-hidden="true">${fills}</div>
    ${legend(parts.map(([part, tone, label]) => [tone, `${label} ${formatShare(spent[part], total)}`]))}
  </div>`;
}

/** Most functions that are given to operators have no name, so the operator on their line helps to know them. */
function nameOf({ name, file, line }: HotFunction, { rdds }: StageRecord): Content {
  if (name !== '') return html`<b>${name}</b>`;
  const onLine = rdds.filter(({ site }) => site.file === file && site.line === line);
  const operators = [...new Set(onLine.map(({ operator }) => operator))].reverse();
  return [html`<b>(anonymous)</b> `, operators.length > 0 && muted(`in ${operators.join(', ')}`)];
}

export function profileSection(view: View, stage: StageRecord): Content {
  if (!stage.profile) {
    const isOn = view.store.environment.settings.some(
      ([name, on]) => name === 'spark.profile.enabled' && on === 'true',
    );
    if (isOn || stage.totals.taskTime < SLOW_STAGE_MS) return undefined;
    const advice = html`To see which of your functions takes the time, set <code>spark.profile.enabled</code>.`;
    return section('Profile', note(advice));
  }
  const spent = timeSpentIn(stage.profile.nodes);
  const total = spent.user + spent.brazier + spent.garbage + spent.waiting;
  const functions = table<HotFunction>(view, {
    name: 'functions',
    rows: spent.functions.slice(0, FUNCTIONS_SHOWN),
    empty: 'No sample fell in a function of yours.',
    columns: [
      { title: 'Function', kind: 'wide', cell: (each) => nameOf(each, stage) },
      { title: 'Line', cell: callSite },
      { title: 'Share', cell: ({ ownTime }) => meter([['active', ownTime]], total, formatShare(ownTime, total)) },
      numberColumn('Own time', ({ ownTime }) => ownTime, duration),
    ],
  });
  const download = html`<span>
    ${muted(`${formatDuration(total)} of task time was sampled.`)}
    <a href="${stageHref(stage)}/profile" download>Download .cpuprofile</a>
  </span>`;
  return section('Profile', [division(spent, total), functions], download);
}
