// A CRD leaves pod templates unchecked. This checks the parts that the operator itself reads, so that one user's
// mistake cannot throw in the code that serves every user.
import { z } from 'zod';
import type { ApplicationSpec } from '../resources/application.js';
import type { Role } from '../resources/names.js';

const listOf = (shape: z.ZodRawShape = {}) => z.array(z.looseObject(shape)).optional();
const strings = z.record(z.string(), z.string()).optional();
const quantities = z.record(z.string(), z.union([z.string().regex(/^\S+$/), z.number()])).optional();
const requirements = listOf({ values: z.array(z.string()).optional() });
const within = (name: string, inner: z.ZodType) => z.looseObject({ [name]: inner }).optional();

const containers = listOf({
  resources: z.looseObject({ requests: quantities, limits: quantities }).optional(),
  env: listOf(),
  envFrom: listOf(),
  ports: listOf(),
  volumeMounts: listOf(),
});
const terms = listOf({ matchExpressions: requirements, matchFields: requirements });
const nodeAffinity = within('requiredDuringSchedulingIgnoredDuringExecution', within('nodeSelectorTerms', terms));
const podAffinity = z
  .looseObject({
    requiredDuringSchedulingIgnoredDuringExecution: listOf(),
    preferredDuringSchedulingIgnoredDuringExecution: listOf(),
  })
  .optional();

export const podTemplate = z.strictObject({
  metadata: z
    .looseObject({ labels: strings, annotations: strings, finalizers: z.array(z.string()).optional() })
    .optional(),
  spec: z
    .looseObject({
      containers,
      initContainers: containers,
      volumes: listOf(),
      imagePullSecrets: listOf(),
      hostAliases: listOf(),
      tolerations: listOf(),
      nodeSelector: strings,
      overhead: quantities,
      affinity: z.looseObject({ nodeAffinity, podAffinity, podAntiAffinity: podAffinity }).optional(),
    })
    .optional(),
});

export function templateProblem(spec: ApplicationSpec, role: Role): string | undefined {
  const issue = podTemplate.safeParse(spec[role].template ?? {}).error?.issues[0];
  return issue && `${['spec', role, 'template', ...issue.path].join('.')}: ${issue.message}.`;
}
