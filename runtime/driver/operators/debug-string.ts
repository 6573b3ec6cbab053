import { formatSite } from '../../shared/closure/call-site.js';
import type { PlanNode } from '../../shared/plan/node.js';

/** Indenting without end would make the text of a deep lineage quadratic. */
const MAX_DEPTH = 40;

/** An RDD that is reached twice is spelled out once. */
export function describeLineage(last: PlanNode): string {
  const lines: string[] = [];
  const described = new Set<PlanNode>();
  const stack = [{ node: last, depth: 0, startsStage: true }];
  while (stack.length > 0) {
    const { node, depth, startsStage } = stack.pop()!;
    const margin = '   '.repeat(Math.min(depth, MAX_DEPTH));
    const lead = leadOf(node, depth, startsStage);
    lines.push(`${margin.slice(2)}${lead} ${describe(node)}${described.has(node) ? ' (see above)' : ''}`);
    if (described.has(node)) continue;
    described.add(node);
    for (const { kind, parent } of node.dependencies.toReversed()) {
      const shuffled = kind === 'shuffle';
      stack.push({ node: parent, depth: shuffled ? depth + 1 : depth, startsStage: shuffled });
    }
  }
  return lines.join('\n');
}

/** A stage's first line shows its number of partitions, and its other lines hang from that one, as in Spark. */
function leadOf({ numPartitions }: PlanNode, depth: number, startsStage: boolean): string {
  if (startsStage) return depth > 0 ? `+-(${numPartitions})` : `(${numPartitions})`;
  return depth > 0 ? '   | ' : ' | ';
}

function describe({ id, name, operator, site, storageLevel, dependencies }: PlanNode): string {
  const type = dependencies.some(({ kind }) => kind === 'shuffle') ? 'ShuffledRDD' : 'RDD';
  const level = storageLevel === 'NONE' ? '' : ` [${storageLevel}]`;
  return `${name ? `${name} ` : ''}${type}[${id}] at ${operator} at ${formatSite(site)}${level}`;
}
