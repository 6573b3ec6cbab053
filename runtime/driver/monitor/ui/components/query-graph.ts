import { html } from 'hono/html';
import { formatDuration, plural } from '../../../../shared/format.js';
import { formatBytes } from '../../../../shared/settings/units.js';
import type { CallInfo, StepInfo } from '../../../events/query-events.js';
import { elapsedIn, outputOf, stepsOf, totalOf, type QueryStage } from '../../queries/query-stages.js';
import { drawGraph, MAX_NODES, truncationNote } from './dag.js';
import { callSite, link, muted, note, stageHref, statusBadge, toneOf, type Content } from './elements.js';

const NODE_WIDTH = 400;
const MAX_STEPS_LISTED = 12;

export function callSites(calls: CallInfo[] = []): Content {
  return calls.map(({ site }, index) => [index > 0 && ', ', callSite(site)]);
}

export function stageLink({ attempts }: QueryStage): Content {
  const last = attempts.at(-1);
  return last && link(stageHref(last), `Stage ${last.id}`);
}

function stepLine({ text, calls }: Pick<StepInfo, 'text' | 'calls'>): Content {
  return html`<span class="step" title="${text}">${text}</span><span class="lines">${callSites(calls)}</span>`;
}

/** The steps are in the order in which rows pass through them. The arrows show the exchanges that a stage reads. */
function stepLines(stage: QueryStage): Content[] {
  const ofRdds = () => stage.attempts[0].rdds.map((rdd) => ({ text: rdd.operator, calls: [rdd] }));
  const steps = stage.fragments.length > 0 ? stepsOf(stage).filter(({ source }) => source === undefined) : ofRdds();
  const earlier = steps.length - MAX_STEPS_LISTED;
  const listed = steps.slice(0, MAX_STEPS_LISTED).reverse().map(stepLine);
  return earlier > 0 ? [muted(plural(earlier, 'earlier step')), ...listed] : listed;
}

function figures(stage: QueryStage, now: number): Content[] {
  const { attempts } = stage;
  if (attempts.length === 0) return [];
  const output = outputOf(stage);
  const read = totalOf(stage, 'shuffleReadBytes');
  const runs = attempts.length > 1 ? `, in ${attempts.length} runs` : '';
  const time = `${formatDuration(elapsedIn(stage, now))}, ${plural(totalOf(stage, 'succeeded'), 'task')} done${runs}`;
  const lines = [muted(read > 0 ? `${time}, ${formatBytes(read)} fetched` : time)];
  const size = output && output.bytes > 0 ? `, ${formatBytes(output.bytes)}` : '';
  return output ? [html`<b>${output.verb} ${plural(output.rows, 'row')}${size}</b>`, ...lines] : lines;
}

/** Draws a query's stages from the top down, each with its steps and what it made. */
export function queryGraph(stages: QueryStage[], now: number): Content {
  if (stages.length === 0) return note('No stage has been planned.');
  const nodes = stages.slice(-MAX_NODES).map((stage) => {
    const status = stage.attempts.at(-1)?.status;
    const title = status ? [stageLink(stage), statusBadge(status)] : muted('Not run, or no longer remembered');
    return {
      id: String(stage.id),
      parents: stage.parentIds.map(String),
      className: `stage query-stage edge-${status ? toneOf(status) : 'quiet'}`,
      lines: [title, ...stepLines(stage), ...figures(stage, now)],
    };
  });
  return [drawGraph(nodes, NODE_WIDTH, 'TB'), truncationNote(stages.length, 'stage')];
}
