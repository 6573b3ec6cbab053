import { html } from 'hono/html';
import { formatCount, formatDuration, formatShare } from '../../../../shared/format.js';
import { formatBytes } from '../../../../shared/settings/units.js';
import { pairStages, type StageAttempts, type StagePair } from '../../records/pair-stages.js';
import type { StageRecord } from '../../records/stage.js';
import type { ApplicationAttempt } from '../../store/catalog.js';
import type { StatusStore } from '../../store/status-store.js';
import { elapsed } from '../components/columns.js';
import {
  callSite,
  labelOf,
  link,
  muted,
  note,
  NOTHING,
  section,
  stageHref,
  statusBadge,
} from '../components/elements.js';
import { summaryList, timestamp, type Content, type Html } from '../components/elements.js';
import { layout, type PageRequest } from '../components/page-frame.js';
import { table, type Column } from '../components/table.js';
import { runHref, runKey } from './runs.js';

const MAX_CHOICES = 200;

interface Comparison {
  a: StatusStore;
  b: StatusStore;
}

type Side = keyof Comparison;
type Format = (amount: number) => string;
type Measure = [title: string, measure: (stage: StageRecord, now: number) => number, format: Format];

const MEASURES: Measure[] = [
  ['Duration', (stage, now) => elapsed(stage, now) ?? 0, formatDuration],
  ['Task time', ({ totals }) => totals.taskTime, formatDuration],
  ['Tasks done', ({ completed }) => completed, formatCount],
  ['Input', ({ totals }) => totals.inputBytes, formatBytes],
  ['Local Parquet, at most', ({ totals }) => totals.localParquetBytes, formatBytes],
  ['Output', ({ totals }) => totals.outputBytes, formatBytes],
  ['Shuffle read', ({ totals }) => totals.shuffleReadBytes, formatBytes],
  ['Shuffle write', ({ totals }) => totals.shuffleWriteBytes, formatBytes],
  ['Spill', ({ totals }) => totals.diskBytesSpilled, formatBytes],
];

function changeOf(before: number | undefined, after: number | undefined, format: Format): Content {
  if (!before && !after) return NOTHING;
  const shown = (amount: number | undefined) => (amount === undefined ? NOTHING : format(amount));
  const values = html`<span class="change"
    ><span>${shown(before)} ${muted('→')}</span> <span>${shown(after)}</span></span
  >`;
  if (!before || after === undefined || after === before) return values;
  return [values, html` <small>${after > before ? '+' : '−'}${formatShare(Math.abs(after - before), before)}</small>`];
}

/** The column sorts by the change, so that the stage which lost the most time can come first. */
function measureColumn({ a, b }: Comparison, [title, measure, format]: Measure): Column<StagePair> {
  const sum = (attempts: StageAttempts | undefined, { now }: StatusStore) =>
    attempts?.reduce((total, attempt) => total + measure(attempt, now), 0);
  return {
    title,
    kind: 'figure',
    value: (pair) => (sum(pair.b, b) ?? 0) - (sum(pair.a, a) ?? 0),
    cell: (pair) => changeOf(sum(pair.a, a), sum(pair.b, b), format),
  };
}

function sideColumn(comparison: Comparison, side: Side): Column<StagePair> {
  return {
    title: side.toUpperCase(),
    cell(pair) {
      const last = pair[side]?.at(-1);
      if (!last) return muted('Not run');
      const href = `${runHref(comparison[side].application)}/${stageHref(last)}`;
      return [link(href, `Stage ${last.id}`), last.status !== 'COMPLETE' && [' ', statusBadge(last.status)]];
    },
  };
}

function hasForgottenStages({ stageCounts, stages }: StatusStore): boolean {
  return Object.values(stageCounts).reduce((a, b) => a + b) > stages.length;
}

function stageSection(request: PageRequest, comparison: Comparison): Html {
  const { a, b } = comparison;
  const rows = pairStages(a.stages, b.stages);
  const stages = [...a.stages, ...b.stages];
  const measures = MEASURES.filter(([, measure]) => stages.some((stage) => measure(stage, a.now) !== 0));
  const operatorCell = (pair: StagePair) => {
    const [{ operator, site }] = pair.b ?? pair.a!;
    return html`${operator} ${callSite(site)}`;
  };
  const columns: Column<StagePair>[] = [
    { title: 'Operator', kind: 'wide', cell: operatorCell },
    sideColumn(comparison, 'a'),
    sideColumn(comparison, 'b'),
    ...measures.map((measure) => measureColumn(comparison, measure)),
  ];
  const caveat =
    [a, b].some(hasForgottenStages) && note('Only the last stages are remembered, so some pairs may be wrong.');
  return section('Stages', [caveat, table(request, { name: 'stages', columns, rows })], muted('Each figure is A → B.'));
}

function factsOf({ environment, application }: StatusStore): Map<string, string> {
  const settings = environment.settings.map(([name, value]): [string, string] => [name, value]);
  const words = environment.arguments?.join(' ') ?? '';
  return new Map([['name', application.appName], ['arguments', words], ...environment.runtime, ...settings]);
}

function differences(request: PageRequest, { a, b }: Comparison): Html {
  const [ofA, ofB] = [a, b].map(factsOf);
  const rows = [...new Set([...ofA.keys(), ...ofB.keys()])].filter((name) => ofA.get(name) !== ofB.get(name));
  const code = (text: string | undefined) => (text ? html`<code>${text}</code>` : NOTHING);
  const columns: Column<string>[] = [
    { title: 'Name', cell: (name) => html`<code class="setting">${name}</code>` },
    { title: 'A', kind: 'wide', cell: (name) => code(ofA.get(name)) },
    { title: 'B', kind: 'wide', cell: (name) => code(ofB.get(name)) },
  ];
  const empty = 'The arguments, the settings and the runtime are the same.';
  return section('Differences in the environment', table(request, { name: 'differences', columns, rows, empty }));
}

function overview({ a, b }: Comparison): Html {
  const describe = ({ application, outcome }: StatusStore) =>
    html`${link(`${runHref(application)}/jobs`, timestamp(application.time))} ${statusBadge(outcome)}`;
  const durationOf = ({ now, application }: StatusStore) => now - application.time;
  return summaryList([
    ['A', describe(a)],
    ['B', describe(b)],
    ['Duration', changeOf(durationOf(a), durationOf(b), formatDuration)],
    ['Task time', changeOf(a.totals.taskTime, b.totals.taskTime, formatDuration)],
  ]);
}

/** Offers the chosen runs, then others of the same name, and then the rest. */
function chooser({ query }: PageRequest, runs: ApplicationAttempt[]): Html {
  const chosen = runs.filter((run) => [query.get('a'), query.get('b')].includes(runKey(run)));
  const namesakes = runs.filter((run) => chosen.some(({ appName }) => appName === run.appName));
  const offered = [...new Set([...chosen, ...namesakes, ...runs])].slice(0, MAX_CHOICES);
  const option = (run: ApplicationAttempt, side: Side) => {
    const started = `${new Date(run.started).toISOString().slice(0, 19).replace('T', ' ')} UTC`;
    const isChosen = runKey(run) === query.get(side);
    return html`<option value="${runKey(run)}" ${isChosen && 'selected'}>
      ${run.appName}, ${started}, ${labelOf(run.outcome)}
    </option>`;
  };
  const select = (side: Side) =>
    html`<label
      >Run ${side.toUpperCase()}
      <select name="${side}" required>
        <option value="">Choose a run</option>
        ${offered.map((run) => option(run, side))}
      </select></label
    >`;
  return section(
    'Runs',
    html`<form id="runs-form" action="compare">${select('a')}${select('b')}<button>Compare</button></form>`,
  );
}

/** Without a comparison, the page only asks for the runs. */
export function comparePage(request: PageRequest, runs: ApplicationAttempt[], comparison?: Comparison): Html {
  return layout(request, 'Compare', 'Compare two runs', [
    chooser(request, runs),
    comparison && [overview(comparison), stageSection(request, comparison), differences(request, comparison)],
  ]);
}
