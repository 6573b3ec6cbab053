import { formatCount, formatDuration } from '../../../shared/format.js';
import { formatBytes } from '../../../shared/settings/units.js';
import type { StepInfo } from '../../events/query-events.js';
import { outputOf, planTextOf, stagesOfQuery, totalOf, type QueryStage } from '../queries/query-stages.js';
import type { QueryRecord } from '../records/query.js';
import type { StatusStore } from '../store/status-store.js';
import { sparkDate, sparkStatus } from './spark-fields.js';

interface PlanNode {
  nodeId: number;
  nodeName: string;
  /** Spark groups the operators that run as one loop by this. Here it is their stage. */
  wholeStageCodegenId?: number;
  metrics: { name: string; value: string }[];
}

function metricsOfScan({ files }: StepInfo): PlanNode['metrics'] {
  if (!files) return [];
  return [
    { name: 'number of files read', value: formatCount(files.matching) },
    { name: 'size of files read', value: formatBytes(files.bytes) },
    { name: 'number of files skipped', value: formatCount(files.total - files.matching) },
  ];
}

function metricsOfStage(stage: QueryStage): PlanNode['metrics'] {
  const output = outputOf(stage);
  if (!output) return [];
  return [
    { name: 'number of output rows', value: formatCount(output.rows) },
    { name: 'data size', value: formatBytes(output.bytes) },
    { name: 'duration', value: formatDuration(totalOf(stage, 'runTime')) },
  ];
}

/** As in Spark, an edge leads from a step to the one that reads it. */
function graphOf(stages: QueryStage[]) {
  const nodes: PlanNode[] = [];
  const tops = new Map<number, number>();
  const reads: { source: number; toId: number }[] = [];
  const edges: { fromId: number; toId: number }[] = [];
  for (const stage of stages) {
    for (const { rddId, steps } of stage.fragments) {
      const idsByDepth: number[] = [];
      tops.set(rddId, nodes.length);
      for (const step of steps) {
        const toId = idsByDepth[step.depth - 1] as number | undefined;
        if (step.source !== undefined && toId !== undefined) {
          reads.push({ source: step.source, toId });
          continue;
        }
        const nodeId = nodes.length;
        const isLast = step === stage.fragments[0].steps[0];
        const metrics = [...(isLast ? metricsOfStage(stage) : []), ...metricsOfScan(step)];
        nodes.push({ nodeId, nodeName: step.text, wholeStageCodegenId: stage.attempts[0]?.id, metrics });
        idsByDepth[step.depth] = nodeId;
        if (toId !== undefined) edges.push({ fromId: nodeId, toId });
      }
    }
  }
  for (const { source, toId } of reads) if (tops.has(source)) edges.push({ fromId: tops.get(source)!, toId });
  return { nodes, edges };
}

/** Describes a query as Spark's `ExecutionData`. */
export function queryData(query: QueryRecord, store: StatusStore, wanted: { details: boolean; plan: boolean }) {
  const stages = stagesOfQuery(query, store);
  const jobIdsWith = (status: string) =>
    [...query.jobs].flatMap(([id, own]) => (sparkStatus(own) === status ? id : []));
  return {
    id: query.id,
    status: query.status === 'SUCCEEDED' ? 'COMPLETED' : sparkStatus(query.status),
    description: query.batchName ?? query.description ?? query.name,
    planDescription: wanted.plan ? planTextOf(stages) : '',
    submissionTime: sparkDate(query.submitted),
    duration: (query.ended ?? store.now) - query.submitted,
    runningJobIds: jobIdsWith('RUNNING'),
    successJobIds: jobIdsWith('SUCCEEDED'),
    failedJobIds: jobIdsWith('FAILED'),
    errorMessage: query.error?.summary,
    ...graphOf(wanted.details ? stages : []),
  };
}
