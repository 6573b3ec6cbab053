// The names of an application's data in the shared store. The operator relies on `applicationPrefix`.

export function applicationPrefix(applicationId: string): string {
  return `brazier:${applicationId}:`;
}

/** Each driver numbers its shuffles and tasks from 0, so its keys are apart from those of earlier attempts. */
export function attemptPrefix(application: { applicationId: string; attempt: number }): string {
  return `${applicationPrefix(application.applicationId)}a${application.attempt}:`;
}

export function shufflePrefix(application: { applicationId: string; attempt: number }, shuffleId: number): string {
  return `${attemptPrefix(application)}shuffle:${shuffleId}:`;
}

export function shuffleBlockKey(prefix: string, mapTaskId: number, block: number): string {
  return `${prefix}${mapTaskId}:${block}`;
}

/** Lists all other keys of the application. */
export function indexKey(applicationId: string): string {
  return `${applicationPrefix(applicationId)}index`;
}
