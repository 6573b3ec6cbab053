// These functions read a request's parameters, and answer 400 to those that make no sense.
import type { Context } from 'hono';
import { HTTPException } from 'hono/http-exception';

export function badRequest(message: string): never {
  throw new HTTPException(400, { message });
}

/** Returns the value, or answers 404. `what` completes the sentence "There is no". */
export function orNotFound<T>(value: T | undefined, what: string): T {
  if (value !== undefined) return value;
  throw new HTTPException(404, { message: `There is no ${what}, or it is no longer remembered.` });
}

function wholeNumber(name: string, text: string): number {
  return /^\d{1,15}$/.test(text) ? Number(text) : badRequest(`${name} must be a whole number, not "${text}".`);
}

export function pathNumber({ req }: Context, name: string): number {
  return wholeNumber(name, req.param(name) ?? '');
}

export function queryNumber({ req }: Context, name: string, fallback: number): number {
  const text = req.query(name);
  return text === undefined ? fallback : wholeNumber(name, text);
}

function choiceOf(name: string, text: string, choices: string[]): string {
  const choice = choices.find((each) => each.toLowerCase() === text.toLowerCase());
  return choice ?? badRequest(`${name} must be one of ${choices.join(', ').toLowerCase()}, not "${text}".`);
}

export function queryChoice({ req }: Context, name: string, choices: string[], fallback: string): string {
  return choiceOf(name, req.query(name) ?? fallback, choices);
}

export function queryFlag(context: Context, name: string, fallback: boolean): boolean {
  return queryChoice(context, name, ['true', 'false'], String(fallback)) === 'true';
}

/** The parameter may be repeated. Without it, everything passes. */
export function statusFilter({ req }: Context, name: string, choices: string[]): (item: { status: string }) => boolean {
  const wanted = req.queries(name)?.map((text) => choiceOf(name, text, choices));
  return ({ status }) => wanted?.includes(status) ?? true;
}

export function queryQuantiles({ req }: Context, fallback: string): number[] {
  return (req.query('quantiles') ?? fallback).split(',').map((text) => {
    const quantile = text.trim() === '' ? NaN : Number(text);
    return quantile >= 0 && quantile <= 1 ? quantile : badRequest(`A quantile is from 0 to 1, not "${text}".`);
  });
}

/** Reads a date in one of Spark's forms: `2015-02-10` or `2015-02-03T16:42:40.000GMT`. */
export function queryDate({ req }: Context, name: string, fallback: number): number {
  const text = req.query(name);
  if (text === undefined) return fallback;
  const time = /^\d{4}-\d\d-\d\d(T.+(GMT|Z))?$/.test(text) ? Date.parse(text.replace('GMT', 'Z')) : NaN;
  return Number.isNaN(time) ? badRequest(`${name} must be like 2015-02-10 or 2015-02-03T16:42:40.000GMT.`) : time;
}
