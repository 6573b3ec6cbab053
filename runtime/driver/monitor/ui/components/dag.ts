import { Graph, layout } from '@dagrejs/dagre';
import { html } from 'hono/html';
import type { RddInfo } from '../../../events/events.js';
import { plural } from '../../../../shared/format.js';
import type { StageRecord } from '../../records/stage.js';
import type { StatusStore } from '../../store/status-store.js';
import {
  link,
  muted,
  note,
  callSite,
  stageHref,
  statusBadge,
  toneOf,
  type Content,
  type Html,
  type Status,
} from './elements.js';

export const MAX_NODES = 40;
const MAX_OPERATORS_LISTED = 8;
/** These sizes are in pixels, and must match charts.css. */
const LINE_HEIGHT = 22;
const PADDING = 18;

interface GraphNode {
  id: string;
  parents: string[];
  className: string;
  lines: Content[];
}

export function drawGraph(nodes: GraphNode[], nodeWidth: number, rankdir: 'LR' | 'TB' = 'LR'): Html {
  const graph = new Graph().setGraph({ rankdir, ranksep: 36, nodesep: 16, marginx: 2, marginy: 2 });
  for (const { id, lines } of nodes) {
    graph.setNode(id, { width: nodeWidth, height: lines.length * LINE_HEIGHT + PADDING });
  }
  for (const { id, parents } of nodes) {
    for (const parent of parents) if (graph.hasNode(parent)) graph.setEdge(parent, id, {});
  }
  layout(graph);
  const { width, height } = graph.graph();
  const arrows = graph.edges().map((edge: { v: string; w: string }) => {
    const points = graph.edge(edge).points as { x: number; y: number }[];
    return html`<polyline points="${points.map(({ x, y }) => `${x},${y}`).join(' ')}" marker-end="url(#arrow)" />`;
  });
  const boxes = nodes.map(({ id, className, lines }) => {
    const box = graph.node(id);
    const style = `left:${box.x - box.width / 2}px;top:${box.y - box.height / 2}px;width:${box.width}px`;
    return html`<div class="node ${className}" style="${style}">${lines.map((line) => html`<div>${line}</div>`)}</div>`;
  });
  return html`<div class="scroll padded" tabindex="0" role="group" aria-label="DAG">
    <div class="dag" style="width:${width}px;height:${height}px">
      <svg width="${width}" height="${height}" aria-hidden="true">
        <marker id="arrow" viewBox="0 0 8 8" refX="8" refY="4" markerWidth="6" markerHeight="6" orient="auto">
          <path d="M0 0L8 4L0 8z" />
        </marker>
        ${arrows}
      </svg>
      ${boxes}
    </div>
  </div>`;
}

function operatorOf(rdd: RddInfo, store: StatusStore): Content {
  const name = html`<b>${rdd.operator}</b>`;
  if (rdd.storageLevel === 'NONE') return name;
  const mark = html`<span class="cached-mark" title="${rdd.storageLevel}">cached</span>`;
  return [name, store.storage.rdds.has(rdd.id) ? link(`storage/${rdd.id}`, mark) : mark];
}

export function truncationNote(total: number, noun: string): Content {
  return total > MAX_NODES && note(`These are the last ${MAX_NODES} of ${plural(total, noun)}.`);
}

/** Draws the stage's RDDs, and the shuffles that feed them. */
export function stageDag(stage: StageRecord, store: StatusStore): Content {
  const rdds = stage.rdds.slice(0, MAX_NODES).reverse();
  const nodes = rdds.map((rdd) => ({
    id: `rdd ${rdd.id}`,
    parents: rdd.parentIds.map((id) => `rdd ${id}`),
    className: rdd.storageLevel === 'NONE' ? 'rdd' : 'rdd cached',
    lines: [
      operatorOf(rdd, store),
      callSite(rdd.site),
      muted(`${rdd.name || `RDD ${rdd.id}`}, ${plural(rdd.numPartitions, 'partition')}`),
    ],
  }));
  const own = new Set(rdds.map(({ id }) => id));
  const parents = stage.parentIds.slice(0, MAX_NODES).flatMap((id) => store.attemptsOf(id).slice(-1));
  const shuffles = parents.map((parent) => ({
    id: `stage ${parent.id}`,
    parents: [],
    className: 'shuffle',
    lines: [muted('Shuffle from'), link(stageHref(parent), `Stage ${parent.id}`)],
  }));
  // One RDD may be both computed here and read through a shuffle, as in a join with itself.
  for (const [i, rdd] of rdds.entries()) {
    const feeding = parents.filter(({ rdds: [last] }) => rdd.parentIds.includes(last?.id) && !own.has(last.id));
    nodes[i].parents.push(...feeding.map(({ id }) => `stage ${id}`));
  }
  return [drawGraph([...shuffles, ...nodes], 176), truncationNote(stage.numRdds, 'RDD')];
}

/** Draws the job's stages, each with its operators. */
export function jobDag(stages: StageRecord[], statusOf: (stage: StageRecord) => Status, store: StatusStore): Content {
  const lastAttempts = [...new Map(stages.map((stage) => [stage.id, stage])).values()].sort((a, b) => a.id - b.id);
  if (lastAttempts.length === 0) return note('The job has no stage that is remembered.');
  const nodes = lastAttempts.slice(-MAX_NODES).map((stage) => {
    const listed = stage.rdds.slice(0, MAX_OPERATORS_LISTED).reverse();
    const earlier = stage.numRdds > listed.length ? [muted(`${stage.numRdds - listed.length} earlier operators`)] : [];
    return {
      id: String(stage.id),
      parents: stage.parentIds.map(String),
      className: `stage edge-${toneOf(statusOf(stage))}`,
      lines: [
        [link(stageHref(stage), `Stage ${stage.id}`), statusBadge(statusOf(stage))],
        ...earlier,
        ...listed.map((rdd) => [operatorOf(rdd, store), callSite(rdd.site)]),
      ],
    };
  });
  return [drawGraph(nodes, 290), truncationNote(lastAttempts.length, 'stage')];
}
