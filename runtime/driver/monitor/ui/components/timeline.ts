import { html } from 'hono/html';
import { formatDuration } from '../../../../shared/format.js';
import { timestamp, percent, type Content, type Html } from './elements.js';

const MAX_LANES = 16;
const MAX_TICKS = 8;
const SECOND = 1000;
const MINUTE = 60 * SECOND;
const HOUR = 60 * MINUTE;
const TICK_STEPS = [
  ...[1, 2, 5, 10, 20, 50, 100, 200, 500],
  ...[1, 2, 5, 10, 15, 30].map((seconds) => seconds * SECOND),
  ...[1, 2, 5, 10, 15, 30].map((minutes) => minutes * MINUTE),
  ...[1, 2, 6, 12, 24].map((hours) => hours * HOUR),
];

export interface Bar {
  from: number;
  to: number;
  className: string;
  /** The title is shown on hover. */
  title: string;
  content?: Content;
  href?: string;
}

interface Track {
  name: string;
  bars: Bar[];
}

/** Puts each bar in the first lane that is free. With none left, bars overlap. */
function lanesOf(bars: Bar[]): Bar[][] {
  const lanes: Bar[][] = [];
  for (const bar of bars.toSorted((a, b) => a.from - b.from)) {
    const free = lanes.find((lane) => lane.at(-1)!.to <= bar.from);
    if (free) {
      free.push(bar);
    } else if (lanes.length < MAX_LANES) {
      lanes.push([bar]);
    } else {
      const endsFirst = lanes.reduce((a, b) => (b.at(-1)!.to < a.at(-1)!.to ? b : a));
      endsFirst.push(bar);
    }
  }
  return lanes;
}

/** Draws a timeline. The Tab key skips its links, since the table below it has the same ones. */
export function timeline(tracks: Track[], from: number, to: number): Html {
  const span = Math.max(1, to - from);
  const step = TICK_STEPS.find((each) => span / each <= MAX_TICKS) ?? Math.ceil(span / MAX_TICKS / HOUR) * HOUR;
  const ticks = Array.from({ length: Math.floor((0.95 * span) / step) }, (_, i) => (i + 1) * step);
  const draw = (bar: Bar) => {
    const start = Math.max(from, bar.from);
    // A short bar at the very end would otherwise lie outside the track.
    const left = `min(${percent(start - from, span)}, 100% - 3px)`;
    const style = `left:${left};width:${percent(Math.min(to, bar.to) - start, span)}`;
    const target = bar.href && html`href="${bar.href}" tabindex="-1"`;
    return html`<a class="bar ${bar.className}" style="${style}" title="${bar.title}" ${target}>${bar.content}</a>`;
  };
  const rows = tracks.map(({ name, bars }) => {
    const lanes = lanesOf(bars).map((lane) => html`<div class="lane">${lane.map(draw)}</div>`);
    return html`<div class="track-name">${name}</div>
      <div class="track" data-track="${name}">${lanes}</div>`;
  });
  return html`<div class="timeline" style="--tick:${percent(step, span)}">
    ${rows}
    <div class="axis">
      <span>${timestamp(from)}</span>
      ${ticks.map((tick) => html`<span style="left:${percent(tick, span)}">+${formatDuration(tick)}</span>`)}
    </div>
  </div>`;
}
