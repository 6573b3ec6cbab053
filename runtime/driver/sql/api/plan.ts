// A Plan holds one step of a DataFrame, such as a `where`. Its names and types are resolved when an action needs them.
import { invalidArgument } from '../../arguments.js';
import { locate } from '../../engine/locate-error.js';
import type { QueryEngine } from '../execution/query-engine.js';
import type { Attribute } from '../expressions/expression.js';
import type { Query } from '../query/query.js';
import { callsLeadingTo, type QueryCall } from '../query/query-call.js';
import { Table } from '../query/table.js';
import { isOrdered } from '../relations/positions.js';
import { isWholeOrigin, resultOf, type Relation } from '../relations/relation.js';
import type { Catalog, Context, View } from '../text/context.js';
import { queryOf, Source } from '../text/source.js';

type Build = (context: Context) => Relation | Promise<Relation>;
export type Step = (relation: Relation, context: Context) => Relation | Promise<Relation>;

/** A plan needs these parts of its session. */
export interface Session {
  readonly engine: QueryEngine;
  readonly catalog: Catalog;
}

export class Plan {
  readonly call: QueryCall & { inputs: QueryCall[] };
  private readonly context: Context;
  private resolving?: Promise<Relation>;
  private result?: Source;

  constructor(
    readonly session: Session,
    operator: string,
    private readonly build: Build,
    inputs: QueryCall[] = [],
  ) {
    const { engine, catalog } = session;
    const call = { operator, site: engine.rddEngine.callSite(), inputs };
    this.call = call;
    this.context = {
      engine,
      catalog,
      collect: (source) => engine.collect(queryOf(source), call),
      startSeededDraws: () => this.startSeededDraws(),
    };
  }

  /** Makes the plan of the next step. Call it before any `await`, which takes the user's line off the stack. */
  next(operator: string, step: Step): Plan {
    return new Plan(this.session, operator, async (context) => step(await this.relation(), context), [this.call]);
  }

  relation(): Promise<Relation> {
    this.resolving ??= this.resolve();
    return this.resolving;
  }

  async query(): Promise<Query> {
    return queryOf(await this.source());
  }

  /** Gives the plan as SQL text reads it. A plain table is named directly, so that each use scans only what it needs. */
  async view(): ReturnType<View> {
    const relation = await this.relation();
    const { input } = relation.origin;
    const facts = { call: this.call, isOrdered: isOrdered(relation) };
    if (input instanceof Table && isWholeOrigin(relation)) return { sql: input.sql, input, ...facts };
    const source = await this.source();
    return { sql: source.placeholder, input: source, ...facts };
  }

  /** A step's inputs are resolved before it is, so the count does not depend on which actions have run. */
  private startSeededDraws(): number {
    this.call.isSeeded = true;
    return callsLeadingTo(this.call).filter((call) => call !== this.call && call.isSeeded).length;
  }

  private async source(): Promise<Source> {
    const relation = await this.relation();
    this.result ??= resultOf(relation);
    return this.result;
  }

  private async resolve(): Promise<Relation> {
    // Each step starts on a fresh stack, so a chain may have any length.
    await Promise.resolve();
    try {
      const relation = await this.build(this.context);
      if (relation.columns.length === 0) throw invalidArgument('A DataFrame must have a column.');
      if (relation.origin.input instanceof Table) relation.origin.input.madeBy ??= this.call;
      // Each column notes that it has been through this step, so that `df.col(name)` can find it after a self-join.
      const step = this.call;
      const extend = (attribute: Attribute) => ({ ...attribute, history: { step, earlier: attribute.history } });
      return { ...relation, columns: relation.columns.map(extend), hidden: relation.hidden.map(extend) };
    } catch (error) {
      // The cause may pass, as when a file is yet to be written.
      this.resolving = undefined;
      throw locate(error, this.call);
    }
  }
}
