import { MIB, parseBytes } from '../../../shared/settings/units.js';
import type { ApplicationAttempt } from '../store/catalog.js';
import type { JobRecord } from '../records/job.js';
import type { StatusStore } from '../store/status-store.js';
import { killedSummary, SPARK_VERSION, sparkDate, sparkStatus } from './spark-fields.js';

/** Spark has no word for a lost driver. It must not pass for running, so it ends with its last sign of life. */
export function withEnd(run: ApplicationAttempt): ApplicationAttempt {
  return run.outcome === 'LOST' ? { ...run, ended: run.lastEvent } : run;
}

/** Describes one application, given its attempts with the newest first. */
export function applicationData(runs: ApplicationAttempt[]) {
  const [last] = runs;
  return {
    id: last.applicationId,
    name: last.appName,
    attempts: runs.map(withEnd).map(({ attempt, started, ended, lastEvent, user, outcome }) => ({
      attemptId: last.attempt > 1 ? String(attempt) : undefined,
      startTime: sparkDate(started),
      endTime: sparkDate(ended ?? -1),
      lastUpdated: sparkDate(lastEvent),
      duration: (ended ?? lastEvent) - started,
      sparkUser: user,
      completed: ended !== undefined,
      outcome,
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
    status: sparkStatus(job.status),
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
