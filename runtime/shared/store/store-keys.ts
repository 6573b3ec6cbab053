// These functions name an application's keys in the shared store. The operator relies on `applicationPrefix`.

export function applicationPrefix(applicationId: string): string {
  return `brazier:${applicationId}:`;
}

/** Each driver numbers its shuffles and tasks from 0, so its keys are apart from those of earlier attempts. */
export function attemptPrefix(application: { applicationId: string; attempt: number }): string {
  return `${applicationPrefix(application.applicationId)}a${application.attempt}:`;
}

export function shufflesPrefix(application: { applicationId: string; attempt: number }): string {
  return `${attemptPrefix(application)}shuffle:`;
}

/** This key counts the bytes of an attempt's shuffle blocks. The operator removes it when the attempt has ended. */
export function shuffleBytesKey(application: { applicationId: string; attempt: number }): string {
  return `${attemptPrefix(application)}shuffle-bytes`;
}

export function shufflePrefix(application: { applicationId: string; attempt: number }, shuffleId: number): string {
  return `${shufflesPrefix(application)}${shuffleId}:`;
}

export function shuffleBlockKey(prefix: string, mapTaskId: number, block: number): string {
  return `${prefix}${mapTaskId}:${block}`;
}

/** Names the sorted set that lists all other keys of the application. */
export function indexKey(applicationId: string): string {
  return `${applicationPrefix(applicationId)}index`;
}
