// Plans a query from its leaves up. Each rule cuts where rows must move, and goes on from the sizes that were measured.
import type { Operator } from '../operators/operator.js';
import type { PlanContext, Stages } from './relations/context.js';
import type { Relation } from './relations/relation.js';
import { planAggregate } from './rules/aggregate.js';
import { planCteRead, type StoredCtes } from './rules/cte.js';
import { planDistinct } from './rules/distinct.js';
import { planJoin } from './rules/join.js';
import { planLimit } from './rules/limit.js';
import { planFilter, planLateral, planProject, planSample } from './rules/row-wise.js';
import { planSetOperation } from './rules/set-operation.js';
import { planSort } from './rules/sort.js';
import { planWholeQuery } from './rules/whole-query.js';
import { planWindow } from './rules/window.js';

/** Runs all stages but the last, and gives that one. */
export function planQuery(root: Operator, stages: Stages): Promise<Relation> {
  const storedCtes: StoredCtes = new Map();
  const context: PlanContext = { ...stages, plan };
  const planAll = (selections: { input: Operator }[]) => Promise.all(selections.map(({ input }) => plan(input)));

  async function plan(operator: Operator): Promise<Relation> {
    switch (operator.kind) {
      case 'scan':
        return stages.scan(operator);
      case 'filter':
        return planFilter(operator, await plan(operator.input));
      case 'project':
        return planProject(operator, await plan(operator.input));
      case 'lateral':
        return planLateral(operator, await plan(operator.input));
      case 'sample':
        return planSample(operator, await plan(operator.input));
      case 'aggregate':
        return planAggregate(operator, await plan(operator.input), stages);
      case 'window':
        return planWindow(operator, await plan(operator.input), stages);
      case 'distinct':
        return planDistinct(operator, await plan(operator.input), stages);
      case 'sort':
        return planSort(operator, await plan(operator.input), stages);
      case 'limit':
        return planLimit(operator, context);
      case 'join': {
        const [left, right] = await Promise.all([plan(operator.left), plan(operator.right)]);
        return planJoin(operator, { left, right }, stages);
      }
      case 'setOperation':
        return planSetOperation(operator, await planAll(operator.branches), stages);
      case 'cteRead':
        return planCteRead(operator, storedCtes, context);
      case 'wholeQuery':
        return planWholeQuery(operator, await planAll(operator.inputs), stages);
    }
  }
  return plan(root);
}
