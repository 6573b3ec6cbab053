// Finds which stage of one run does the work of which stage of another. Ids cannot tell, since one more job shifts them.
import { formatSite } from '../../../shared/closure/call-site.js';
import { groupBy } from './group-by.js';
import type { StageRecord } from './stage.js';

/** Holds the attempts of one stage that ran, in order. */
export type StageAttempts = StageRecord[];

export interface StagePair {
  a?: StageAttempts;
  b?: StageAttempts;
}

type KeyOf = (stage: StageRecord) => string;

const operatorsOf: KeyOf = ({ operator, rdds }) => [operator, ...rdds.map((rdd) => rdd.operator)].join(' ');
const nameOf: KeyOf = ({ name }) => name;
const operatorsAndLinesOf: KeyOf = (stage) =>
  [operatorsOf(stage), ...stage.rdds.map(({ site }) => formatSite(site))].join(' ');

function stagesThatRan(stages: StageRecord[]): StageAttempts[] {
  const submitted = stages.filter((stage) => stage.submitted !== undefined);
  submitted.sort((a, b) => a.submitted! - b.submitted! || a.id - b.id);
  return [...groupBy(submitted, ({ id }) => id).values()];
}

/** An edit may move every line, and leave the same operators in the same order. */
function keysFor(a: StageAttempts[], b: StageAttempts[]): KeyOf[] {
  const outline = (stages: StageAttempts[]) => stages.map(([first]) => operatorsOf(first)).join('\n');
  const sortedLines = (stages: StageAttempts[]) =>
    stages
      .map(([first]) => operatorsAndLinesOf(first))
      .sort()
      .join('\n');
  const hasOnlyMoved = outline(a) === outline(b) && sortedLines(a) !== sortedLines(b);
  return hasOnlyMoved ? [operatorsOf] : [operatorsAndLinesOf, operatorsOf, nameOf];
}

/** Pairs stages by the strictest key first. Those that share a key, as in a loop, pair in the order in which they ran. */
export function pairStages(ofA: StageRecord[], ofB: StageRecord[]): StagePair[] {
  const a = stagesThatRan(ofA);
  const b = stagesThatRan(ofB);
  const pairs: StagePair[] = a.map((attempts) => ({ a: attempts }));
  const unpaired = new Set(b);
  for (const keyOf of keysFor(a, b)) {
    const candidates = groupBy(unpaired, ([first]) => keyOf(first));
    for (const pair of pairs) {
      pair.b ??= candidates.get(keyOf(pair.a![0]))?.shift();
      if (pair.b) unpaired.delete(pair.b);
    }
  }
  return [...pairs, ...[...unpaired].map((attempts) => ({ b: attempts }))];
}
