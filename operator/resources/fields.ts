// Both custom resources use these kinds of field.
import { z } from 'zod';

export const count = z.int32().min(0);

export const time = z.string().meta({ format: 'date-time' });

export const condition = z.object({
  type: z.string().describe('What the condition is about.'),
  status: z.enum(['True', 'False']).describe('Whether it holds.'),
  reason: z.string().describe('Why, in a word.'),
  message: z.string().describe('Why, in full.'),
  lastTransitionTime: time.describe('When `status` last changed.'),
});

export type Condition = z.output<typeof condition>;

/** This is a part of a pod. It passes through whole, and the API server checks it when the pod is created. */
export function kubernetesObject<T>() {
  return z.custom<T>().meta({ type: 'object', 'x-kubernetes-preserve-unknown-fields': true });
}

/** Makes CEL rules, each with the message that `kubectl apply` shows when it is broken. */
export function rules(messages: Record<string, string>) {
  return { 'x-kubernetes-validations': Object.entries(messages).map(([rule, message]) => ({ rule, message })) };
}

export function timeOf(milliseconds: number): string {
  return new Date(milliseconds).toISOString();
}
