// The chart gives the operator these options as JSON, in the variable BRAZIER_OPERATOR.
import { hostname } from 'node:os';
import { z } from 'zod';
import { networkOptions } from './application/network.js';
import { podOptions } from './pods/options.js';
import { redisOptions } from './redis/endpoints.js';
import { historyServer } from './resources/application.js';

const operatorOptions = z.object({
  /** The Lease has this name, and the name of the key's Secret starts with it. */
  name: z.string(),
  identity: z.string().default(hostname()),
  port: z.int(),
  logLevel: z.enum(['debug', 'info', 'warn', 'error']),
  namespaces: z.array(z.string()),
  checkNodes: z.boolean(),
  pods: podOptions,
  redis: redisOptions,
  // The chart gives null if no network object is wanted.
  network: networkOptions.nullable().transform((options) => options ?? {}),
  historyServer: historyServer.optional(),
});

export type OperatorOptions = z.output<typeof operatorOptions>;

export function readOptions(): OperatorOptions {
  const { data, error } = operatorOptions.safeParse(JSON.parse(process.env.BRAZIER_OPERATOR ?? '{}'));
  if (error) {
    throw new Error(`The chart's values are not valid, or it is of another release.\n${z.prettifyError(error)}`);
  }
  return data;
}
