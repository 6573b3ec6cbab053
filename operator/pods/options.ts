import { z } from 'zod';
import type { PodTemplate } from '../kubernetes/objects.js';
import { podTemplate } from './template-check.js';

/** These templates are merged in order, and the application's own template comes last. */
const templates = z.array(podTemplate.transform((template) => template as PodTemplate)).default([]);

/** The chart sets these for the pods of every application. */
export const podOptions = z.object({
  image: z.string(),
  imagePullPolicy: z.string(),
  /** With `preferred`, an image of release 0.1.0 runs in plain text. With `required`, it does not run. */
  encryption: z.enum(['off', 'preferred', 'required']),
  redisShare: z.number().gt(0).max(1),
  /** This says whether an Ingress serves each driver's Web UI under a path of its own. */
  hasUiPath: z.boolean().default(false),
  sparkConf: z.record(z.string(), z.coerce.string()).default({}),
  driver: templates,
  executor: templates,
});

export type PodOptions = z.output<typeof podOptions>;
