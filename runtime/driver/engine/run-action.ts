import type { CallSite } from '../../shared/closure/call-site.js';
import type { NodeSpec } from '../../shared/plan/node-spec.js';
import type { PlanNode } from '../../shared/plan/node.js';
import type { JobSeries } from '../jobs/job.js';
import type { Recipe } from './recipe.js';

interface Action {
  name: string;
  /** By default, this is the line that is calling now. */
  site?: CallSite;
  /** Tasks apply this to each partition, and send its records in the place of the RDD's. */
  last?: NodeSpec;
}

/** An action that picks its partitions, or takes several jobs, works with this. */
export interface RunningAction<U> {
  /** This is the RDD's own node, without the action's `last`. */
  node: PlanNode;
  /** Runs one job, by default on all partitions, and resolves to the records of each. */
  runJob(partitions?: number[], series?: JobSeries): Promise<U[][]>;
}

/** Runs one job on all partitions, and resolves to the records of each. */
export function runAction<U>(recipe: Recipe, action: Action): Promise<U[][]> {
  return runActionWith(recipe, action, ({ runJob }: RunningAction<U>) => runJob());
}

/** Resolves the recipe, and lets `work` run the jobs. They are cancelled together. */
export function runActionWith<U, Result>(
  recipe: Recipe,
  { name, site, last }: Action,
  work: (action: RunningAction<U>) => Promise<Result>,
): Promise<Result> {
  const { engine } = recipe;
  const call = { operator: engine.operatorName(name), site: site ?? engine.callSite() };
  const final = last ? recipe.derive(call.operator, call.site, () => last) : recipe;
  return engine.scopes.perform(async (scope) => {
    const finalNode = await final.resolve(scope);
    return work({
      node: recipe.node!,
      runJob: (partitions, series) => engine.runJob(finalNode, call, { ...scope, series }, partitions),
    });
  }, call);
}
