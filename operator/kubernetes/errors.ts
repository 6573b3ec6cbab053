import { z } from 'zod';

/** This is a refusal by the API server. */
export class ApiError extends Error {
  override name = 'ApiError';

  constructor(
    readonly status: number,
    message: string,
    /** This is the `reason` of the server's Status object, such as `AlreadyExists`. */
    readonly reason?: string,
  ) {
    super(message);
  }
}

const statusObject = z.object({ message: z.string(), reason: z.string().optional() });

/** The API server explains a refusal in JSON. A proxy in front of it may not. */
export function errorOfResponse(status: number, body: string, request: string): ApiError {
  try {
    const { message, reason } = statusObject.parse(JSON.parse(body));
    return new ApiError(status, message, reason);
  } catch {
    return new ApiError(status, body.trim().slice(0, 200) || `${request}: status ${status}`);
  }
}

export function hasStatus(error: unknown, ...statuses: number[]): error is ApiError {
  return error instanceof ApiError && statuses.includes(error.status);
}

/** Status 409 alone does not say this: a create also gets it when two requests update a ResourceQuota at once. */
export function isAlreadyExists(error: unknown): boolean {
  return hasStatus(error, 409) && error.reason === 'AlreadyExists';
}

/** Resolves to undefined if the object does not exist. */
export async function unlessMissing<T>(request: Promise<T>): Promise<T | undefined> {
  try {
    return await request;
  } catch (error) {
    if (hasStatus(error, 404)) return undefined;
    throw error;
  }
}

/** Resolves to undefined if the object that was to be created exists already. */
export async function unlessExists<T>(request: Promise<T>): Promise<T | undefined> {
  try {
    return await request;
  } catch (error) {
    if (isAlreadyExists(error)) return undefined;
    throw error;
  }
}
