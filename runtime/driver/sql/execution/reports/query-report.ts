import { hideSecrets } from '../../../../shared/log/secrets.js';
import type { EventBus } from '../../../events/events.js';
import type { CallInfo, FragmentInfo, ScannedFiles, StepInfo } from '../../../events/query-events.js';
import { linesOf, readable } from '../../planner/plan-text.js';
import type { Step } from '../../planner/relations/relation.js';
import { callsLeadingTo, type QueryCall } from '../../query/query-call.js';
import type { Table } from '../../query/table.js';
import { StepCalls } from './step-calls.js';

const MAX_CALLS = 50;
const MAX_STEPS = 200;
const MAX_SQL_LENGTH = 4000;
/** Matching takes cubic time at worst, so the steps of a query of more calls get no lines. */
const MAX_CALLS_MATCHED = 200;
/** With more candidates than this, a step's lines would tell nothing. */
const MAX_CALLS_PER_STEP = 3;

/** Secrets are hidden first, since a URL that is cut could no longer be seen to hold one. */
function shortened(sql: string): string {
  const text = hideSecrets(sql).trim();
  return text.length > MAX_SQL_LENGTH ? `${text.slice(0, MAX_SQL_LENGTH)}…` : text;
}

function fewCalls(calls: QueryCall[]): CallInfo[] {
  return calls.length <= MAX_CALLS_PER_STEP ? calls.map(({ operator, site }) => ({ operator, site })) : [];
}

/** Publishes the plan of one query, as it is made. */
export class QueryReport {
  /** This is set once one of the query's actions has been cancelled. */
  isCancelled = false;
  private stepCalls?: StepCalls;
  private readonly files = new Map<Step, ScannedFiles>();
  private readonly exchanges = new Map<Step, number>();

  constructor(
    readonly queryId: number,
    private readonly call: QueryCall,
    private readonly events: EventBus,
  ) {}

  /** A `sql` call knows its inputs only once it is resolved, so the calls are listed as late as they can be. */
  describe(): StepCalls {
    if (this.stepCalls) return this.stepCalls;
    const all = callsLeadingTo(this.call);
    const calls = all
      .slice(-MAX_CALLS)
      .map(({ operator, site, sql }) => ({ operator, site, sql: sql && shortened(sql) }));
    this.events.publish({ type: 'queryDescribed', queryId: this.queryId, calls, omitted: all.length - calls.length });
    this.stepCalls = new StepCalls(all.length <= MAX_CALLS_MATCHED ? all : []);
    return this.stepCalls;
  }

  scanned(step: Step, table: Table, files?: ScannedFiles): void {
    if (table.madeBy && step.inputs.length === 0) this.describe().addScan(step, table.madeBy);
    if (files) this.files.set(step, files);
  }

  /** `top` is the fragment's last step. The fragment reaches down to the exchanges that were reported before. */
  planned(rddId: number, output: FragmentInfo['output'], top: Step, threads = 1): void {
    const lines = linesOf(top, (step) => !this.exchanges.has(step)).flatMap((line) => {
      const { rereads } = line.step;
      return rereads ? [line, { step: rereads, depth: line.depth + 1 }] : [line];
    });
    // A step's calls are found from those of its inputs, so the steps are described from the bottom up.
    const inputsFirst = lines.toReversed().map(({ step, depth }) => this.infoOf(step, depth));
    const steps = inputsFirst.reverse().slice(0, MAX_STEPS);
    if (output === 'exchange') this.exchanges.set(top, rddId);
    const fragment = { rddId, output, threads, steps, omitted: lines.length - steps.length };
    this.events.publish({ type: 'fragmentPlanned', queryId: this.queryId, fragment });
  }

  private infoOf(step: Step, depth: number): StepInfo {
    const text = readable(hideSecrets(step.text));
    const source = this.exchanges.get(step);
    if (source !== undefined) return { text, depth, source };
    const { reason, inputs } = step;
    const stepCalls = this.describe();
    const calls = fewCalls(stepCalls.callsOf(step));
    const sides = reason === undefined ? undefined : inputs.map((input) => fewCalls([...stepCalls.rootsOf(input)]));
    return { text, depth, calls, reason, sides, files: this.files.get(step) };
  }
}
