// These schemas define a BrazierApplication. The CRD and its reference are generated from them, and the API server
// applies their defaults. Rules across fields are CEL in `.meta()`, because `.refine()` does not reach a CRD.
import { z } from 'zod';
import type { EnvFromSource, EnvVarSource, PodTemplate, Resource } from '../kubernetes/objects.js';
import { condition, count, kubernetesObject, rules, time } from './fields.js';

/** The operator derives these settings, and each value names the field that sets one. */
export const DERIVED_SETTINGS = {
  'spark.master': 'the operator',
  'spark.redis.url': "the chart's redis values",
  'spark.executor.memory': 'spec.executor.memory',
  'spark.dynamicAllocation.enabled': 'spec.dynamicAllocation.enabled',
  'spark.dynamicAllocation.minExecutors': 'spec.dynamicAllocation.minExecutors',
  'spark.dynamicAllocation.maxExecutors': 'spec.dynamicAllocation.maxExecutors',
  'spark.dynamicAllocation.initialExecutors': 'spec.dynamicAllocation.initialExecutors',
};

const MAX_EXECUTORS = 10_000;
const MAX_IDLE_SECONDS = 7 * 24 * 3600;
const MAX_SOURCE_LENGTH = 256 * 1024;

const executorCount = z.int().min(0).max(MAX_EXECUTORS);
const cores = z.int().min(1).max(1024);
const memory = z.string().regex(/^[0-9]+(\.[0-9]+)?[kKmMgGtT]i?[bB]?$/);
const cpu = z.custom<string | number>().meta({
  'x-kubernetes-int-or-string': true,
  pattern: '^([0-9]+m|[0-9]*\\.?[0-9]+)$',
  minimum: 0,
});

const env = z.array(
  z.object({
    name: z.string().min(1).describe('The name of the variable.'),
    value: z.string().optional().describe('Its value.'),
    valueFrom: kubernetesObject<EnvVarSource>().optional().describe('Where its value comes from, as in a pod.'),
  }),
);

const podFields = (role: string) => ({
  coreLimit: cpu.optional().describe('The CPU limit. Unset, there is none.'),
  memoryOverhead: memory
    .optional()
    .describe("Added to `memory` for the container's limit. Unset, the larger of 384m and 10% of `memory`."),
  env: env.optional().describe('Variables of this role alone. They outrank `spec.env`.'),
  template: kubernetesObject<PodTemplate>()
    .optional()
    .describe(`A pod template. Its container named \`${role}\`, or else its first with no image, runs the ${role}.`),
});

const driver = z.object({
  cores: cores.optional().describe('The CPUs to request, unless `coreRequest` is set. Unset, a quarter of one.'),
  coreRequest: cpu.optional().describe('The CPU request, such as `100m`.'),
  memory: memory.default('1g').describe("The limit of the driver's heap. `512m` and `512Mi` are the same."),
  ...podFields('driver'),
});

const executor = z.object({
  instances: executorCount.min(1).default(1).describe('The number of executors, without dynamic allocation.'),
  cores: cores.default(1).describe('The tasks that one executor runs at once.'),
  coreRequest: cpu.optional().describe('The CPU request, such as `100m`. Unset, it is `cores`.'),
  memory: memory.default('1g').describe('`spark.executor.memory`: 450m or more.'),
  maxFailures: count
    .min(1)
    .optional()
    .describe(
      'Crashes of executors, each within ten minutes of the last, that fail the attempt. Unset, twice the most executors and at least 5.',
    ),
  ...podFields('executor'),
});

const dynamicAllocation = z
  .object({
    enabled: z.boolean().default(false).describe("Whether executors follow the driver's backlog of tasks."),
    minExecutors: executorCount.default(0).describe('The fewest executors. Room for one is reserved even at 0.'),
    maxExecutors: executorCount.min(1).default(8).describe('The most executors.'),
    initialExecutors: executorCount.optional().describe('The executors at the start. Unset, `minExecutors`.'),
  })
  .meta(
    rules({
      'self.minExecutors <= self.maxExecutors': 'minExecutors must not exceed maxExecutors',
      '!has(self.initialExecutors) || (self.minExecutors <= self.initialExecutors && self.initialExecutors <= self.maxExecutors)':
        'initialExecutors must lie between minExecutors and maxExecutors',
    }),
  );

const restartPolicy = z.object({
  type: z.enum(['Never', 'OnFailure']).default('Never').describe('Whether a failed attempt is followed by another.'),
  onFailureRetries: count.default(3).describe('With `OnFailure`, N retries give N + 1 attempts.'),
  onFailureRetryInterval: count
    .default(10)
    .describe('Seconds before the first retry. The wait doubles with each failure, up to 32 times this.'),
  resetFailuresAfterSeconds: count
    .min(1)
    .optional()
    .describe('Forgets earlier failures once an attempt has run this long without a stall. Unset, they always count.'),
});

const sparkConf = z
  .record(z.string(), z.string())
  .meta(
    rules(
      Object.fromEntries(
        Object.entries(DERIVED_SETTINGS).map(([name, setter]) => [
          `!('${name}' in self)`,
          `${name} is set by ${setter}`,
        ]),
      ),
    ),
  );

const sourceConfigMap = z.object({
  name: z.string().min(1).max(253).describe("A ConfigMap in the application's namespace. Each key becomes a file."),
  main: z
    .string()
    .max(253)
    .regex(/^[-._a-zA-Z0-9]+$/)
    .describe('The key of the file to run.'),
});

const shell = z.object({
  terminal: z
    .boolean()
    .default(true)
    .describe('Whether it has a terminal. Without one, it runs its input as a script.'),
  idleTimeoutSeconds: count
    .min(1)
    .max(MAX_IDLE_SECONDS)
    .default(1800)
    .describe('The shell ends after waiting this long for input.'),
});

/**
 * These are the fields that say which program runs. They cannot change, since a new attempt trusts the old
 * checkpoints.
 */
export const PROGRAM_FIELDS = ['source', 'sourceConfigMap', 'mainApplicationFile', 'arguments', 'shell'] as const;

export const applicationSpec = z
  .object({
    source: z.string().min(1).max(MAX_SOURCE_LENGTH).optional().describe('The program, as TypeScript.'),
    sourceConfigMap: sourceConfigMap.optional().describe('The program, as the files of a ConfigMap.'),
    mainApplicationFile: z.string().min(1).max(4096).optional().describe('The program, as a path in the image.'),
    shell: shell.optional().describe('Runs a shell in place of a program. `brazier shell --cluster` sets this.'),
    arguments: z.array(z.string()).max(1024).optional().describe('What the program finds in `process.argv.slice(2)`.'),
    image: z.string().min(1).optional().describe("The image of the driver and executors. Unset, it is the chart's."),
    env: env.optional().describe('Variables of the driver and executors.'),
    envFrom: z
      .array(kubernetesObject<EnvFromSource>())
      .optional()
      .describe('Secrets and ConfigMaps whose keys become variables of the driver and executors, as in a pod.'),
    serviceAccountName: z
      .string()
      .min(1)
      .optional()
      .describe(
        'The account of all pods. Its token is mounted only if a template sets `automountServiceAccountToken`.',
      ),
    sparkConf: sparkConf
      .optional()
      .describe(
        'Settings by their Spark names. Values are strings, so quote them. The master, the Redis URL and what another field sets are refused.',
      ),
    driver: driver.prefault({}).describe('The pod that runs the program.'),
    executor: executor.prefault({}).describe('The pods that run its tasks.'),
    dynamicAllocation: dynamicAllocation.optional().describe('Lets the number of executors vary.'),
    restartPolicy: restartPolicy.prefault({}).describe('What follows a failed attempt.'),
    priority: z.int32().default(0).describe('Higher priorities leave the queue first. Nothing is preempted.'),
    suspend: z.boolean().default(false).describe('Ends the pods and keeps the checkpoints, until it is false again.'),
    startDeadlineSeconds: count
      .min(1)
      .default(600)
      .describe('How long an attempt may go without a running driver, or without any of the executors it wants.'),
    activeDeadlineSeconds: count
      .min(1)
      .optional()
      .describe('Fails the application this long after its first admission, retries included. Suspending resets it.'),
    timeToLiveSeconds: count.optional().describe('Deletes the application this long after it has finished.'),
  })
  .meta(
    rules({
      'has(self.shell) || [has(self.source), has(self.sourceConfigMap), has(self.mainApplicationFile)].exists_one(given, given)':
        'give exactly one of source, sourceConfigMap and mainApplicationFile',
    }),
  );

export const PHASES = ['Queued', 'Starting', 'Running', 'Suspended', 'Succeeded', 'Failed'] as const;

const attempt = z.object({
  specHash: z.string().describe('Identifies the spec from which its pods are made.'),
  driverCreated: z.boolean().optional().describe('Whether its driver pod has been seen.'),
  executorsWanted: count.describe('The executors that its driver wants, within the limits of the spec.'),
  stalledSince: time.optional().describe('When the time that `startDeadlineSeconds` limits began.'),
  healthySince: time.optional().describe('When the time that `restartPolicy.resetFailuresAfterSeconds` counts began.'),
  executorFailures: count.optional().describe('Crashes of executors that count toward `executor.maxFailures`.'),
  lastExecutorFailure: z.string().optional().describe('The cause of the last crash.'),
  lastExecutorFailureAt: time.optional().describe('When it was seen.'),
  countedExecutors: z.array(count).optional().describe('Crashed executors that are counted and still have a pod.'),
});

/** Release 0.1.0 wrote no generation, and its Redis is the first. */
export const REDIS_GENERATION = 2;

export const historyServer = z.object({
  namespace: z.string().describe("The namespace of the server's pod."),
  labelSelector: z.string().describe("The labels that select the server's pod."),
});

export const applicationStatus = z.object({
  phase: z.enum(PHASES).optional().describe('`Succeeded` and `Failed` are final.'),
  reason: z.string().optional().describe('Why it is in this phase, in a word.'),
  message: z.string().optional().describe('Why it is in this phase, and what to do about it.'),
  conditions: z
    .array(condition)
    .optional()
    .describe('`Admitted`, `Encrypted`, `Complete` and `Failed`, for `kubectl wait`.'),
  observedGeneration: z.int().optional().describe('The generation of the spec that this status reflects.'),
  applicationId: z.string().optional().describe('`sc.applicationId`.'),
  attempts: count.optional().describe('The attempts that have been admitted.'),
  failures: count
    .optional()
    .describe('The attempts that have failed, less those that the restart policy has forgotten.'),
  driverPod: z.string().optional().describe("The name of the latest attempt's driver pod."),
  executors: count.optional().describe('The executors that are running.'),
  lastExecutorId: count.optional().describe('The highest executor id so far.'),
  progress: z.string().optional().describe('Finished and submitted tasks of the latest attempt, such as `12/40`.'),
  startedAt: time.optional().describe('When it was first admitted, or resumed.'),
  retryAt: time.optional().describe('When its next attempt may join the queue.'),
  finishedAt: time.optional().describe('When it succeeded or failed.'),
  redisGeneration: count.optional().describe('Which Redis of the chart holds its data. Unset, that of release 0.1.0.'),
  historyServer: historyServer.optional().describe('The server that shows its event logs, for `brazier ui`.'),
  attempt: attempt.optional().describe("The operator's record of the attempt that is under way."),
});

/** This is the spec as the API server returns it, with the defaults filled in. */
export type ApplicationSpec = z.output<typeof applicationSpec>;
/** This is the spec as a user writes it. */
export type ApplicationSpecInput = z.input<typeof applicationSpec>;
export type ApplicationStatus = z.output<typeof applicationStatus>;
export type Attempt = z.output<typeof attempt>;

export interface BrazierApplication extends Resource {
  spec: ApplicationSpec;
  status?: ApplicationStatus;
}

export function isFinished(status: ApplicationStatus | undefined): boolean {
  return status?.phase === 'Succeeded' || status?.phase === 'Failed';
}
