import { MIB, parseBytes } from '../../settings/units.js';
import type { Run } from '../catalog.js';
import type { JobRecord } from '../status/job.js';
import type { StatusStore } from '../status/store.js';
import { killedSummary, SPARK_VERSION, sparkDate } from './spark-terms.js';

/** From the attempts of one application, newest first. */
export function applicationData(runs: Run[]) {
  const [last] = runs;
  return {
    id: last.applicationId,
    name: last.appName,
    attempts: runs.map(({ attempt, started, ended, lastEvent, user }) => ({
      attemptId: last.attempt > 1 ? String(attempt) : undefined,
      startTime: sparkDate(started),
      endTime: sparkDate(ended ?? -1),
      lastUpdated: sparkDate(lastEvent),
      duration: (ended ?? lastEvent) - started,
      sparkUser: user,
      completed: ended !== undefined,
      appSparkVersion: SPARK_VERSION,
      startTimeEpoch: started,
      endTimeEpoch: ended ?? -1,
      lastUpdatedEpoch: lastEvent,
    })),
  };
}

export function jobData(job: JobRecord) {
  const { progress } = job;
  return {
    jobId: job.id,
    name: job.name,
    description: job.description,
    submissionTime: sparkDate(job.submitted),
    completionTime: sparkDate(job.ended),
    stageIds: [...job.stageIds].sort((a, b) => a - b),
    jobGroup: job.group,
    jobTags: job.tags,
    status: job.status,
    ...progress,
    killedTasksSummary: killedSummary(progress.numKilledTasks),
  };
}

export function environmentData({ environment, application, executors }: StatusStore) {
  const runtime = new Map(environment.runtime);
  const settings = new Map(environment.settings.map(([name, value]) => [name, value]));
  const [executor] = executors.values();
  const memory = parseBytes(settings.get('spark.executor.memory') ?? '1g', 'm') ?? 0;
  const resource = (resourceName: string, amount: number) => ({
    resourceName,
    amount,
    discoveryScript: '',
    vendor: '',
  });
  return {
    runtime: {
      javaVersion: `Node.js ${runtime.get('node.version')}`,
      javaHome: runtime.get('node.path'),
      scalaVersion: `Brazier ${runtime.get('brazier.version')}`,
    },
    sparkProperties: [['spark.app.id', application.applicationId], ...settings],
    hadoopProperties: [],
    systemProperties: environment.runtime,
    metricsProperties: [],
    classpathEntries: [],
    resourceProfiles: [
      {
        id: 0,
        executorResources: {
          cores: resource('cores', executor?.cores ?? 0),
          memory: resource('memory', Math.round(memory / MIB)),
        },
        taskResources: { cpus: { resourceName: 'cpus', amount: 1 } },
      },
    ],
  };
}
