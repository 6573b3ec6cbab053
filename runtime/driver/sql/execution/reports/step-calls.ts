// DuckDB's optimizer moves and merges operators, and keeps no trace of where they came from. So a step is matched with
// the user's calls by its kind, and by the tables that are read below it.
import type { Step } from '../../planner/relations/relation.js';
import type { QueryCall } from '../../query/query-call.js';

const JOIN = /^\w+ join /;
const FILTER = /^Filter /;

/** A step whose text begins so can come from these operators, and from `sql`. */
const OPERATORS: [step: RegExp, operators: string[]][] = [
  [JOIN, ['join', 'crossJoin']],
  [FILTER, ['where', 'dropna', 'sample', 'randomSplit']],
  [
    /^((Partial|Final) aggregate|Aggregate|Partial distinct|Distinct)\b/,
    ['agg', 'count', 'sum', 'avg', 'min', 'max', 'distinct', 'dropDuplicates', 'describe', 'summary', 'crosstab'],
  ],
  [/^Sort each task /, ['sortWithinPartitions']],
  [/^(Sort by|Top) /, ['orderBy']],
  [/^Limit /, ['limit', 'offset', 'take', 'first', 'head', 'show', 'isEmpty']],
  [/^(Union|UNION)\b/, ['union', 'unionByName']],
  [/^(INTERSECT|EXCEPT)\b/, ['intersect', 'intersectAll', 'subtract', 'exceptAll']],
];

/** The roots of a call or a step are the first calls of the chains that lead to it, such as `read.csv`. */
type Roots = ReadonlySet<QueryCall>;

const NO_ROOTS: Roots = new Set();

function unionOf(all: Roots[]): Roots {
  return all.length === 1 ? all[0] : new Set(all.flatMap((roots) => [...roots]));
}

const overlap = (a: Roots, b: Roots) => [...a].some((root) => b.has(root));

export class StepCalls {
  private readonly roots = new Map<QueryCall | Step, Roots>();
  private readonly scans = new Map<Step, QueryCall>();
  private readonly matchedJoins = new Map<QueryCall, Step>();

  /** Each of the `calls` comes after its inputs. */
  constructor(private readonly calls: QueryCall[]) {
    for (const call of calls) {
      const { inputs = [] } = call;
      this.roots.set(call, inputs.length === 0 ? new Set([call]) : unionOf(inputs.map((input) => this.rootsOf(input))));
    }
  }

  /** Notes the call that made the table which a step scans. */
  addScan(step: Step, call: QueryCall): void {
    this.scans.set(step, call);
    this.roots.set(step, this.rootsOf(call));
  }

  /** Gives the calls that a step can come from. It must have been asked about the step's inputs before. */
  callsOf(step: Step): QueryCall[] {
    if (this.scans.has(step)) return [this.scans.get(step)!];
    const roots = unionOf(step.inputs.map((input) => this.rootsOf(input)));
    this.roots.set(step, roots);
    const [kind, operators] = OPERATORS.find(([start]) => start.test(step.text)) ?? [];
    if (!operators) return [];
    const statements = this.calls.filter((call) => call.sql !== undefined && this.reads(call, roots));
    const named = this.calls.filter(({ operator }) => operators.includes(operator));
    if (kind === JOIN) return this.joinsOf(step, named, statements);
    const reading = [...named.filter((call) => this.reads(call, roots)), ...statements];
    // A filter moves down through joins. Any other step stays with the tables that its call had.
    return kind === FILTER ? reading : this.narrowest(reading);
  }

  private joinsOf(step: Step, joins: QueryCall[], statements: QueryCall[]): QueryCall[] {
    const [left, right] = step.inputs.map((input) => this.rootsOf(input));
    const fitting = joins.filter((join) => {
      const [first, second] = join.inputs!.map((input) => this.rootsOf(input));
      const joinsTheSides =
        (overlap(first, left) && overlap(second, right)) || (overlap(first, right) && overlap(second, left));
      return joinsTheSides && (this.matchedJoins.get(join) ?? step) === step;
    });
    if (fitting.length === 1) this.matchedJoins.set(fitting[0], step);
    return fitting.length > 0 ? fitting : this.narrowest(statements);
  }

  private reads(call: QueryCall, roots: Roots): boolean {
    const own = this.rootsOf(call);
    return [...roots].every((root) => own.has(root));
  }

  private narrowest(calls: QueryCall[]): QueryCall[] {
    const fewest = calls.reduce((least, call) => Math.min(least, this.rootsOf(call).size), Infinity);
    return calls.filter((call) => this.rootsOf(call).size === fewest);
  }

  rootsOf(item: QueryCall | Step): Roots {
    return this.roots.get(item) ?? NO_ROOTS;
  }
}
