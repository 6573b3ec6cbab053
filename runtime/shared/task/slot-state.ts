// These values outlive a task. A slot keeps each until the driver says to forget its key, or until the slot ends.
const entries = new Map<string, { value: unknown; dispose?: (value: never) => unknown }>();

export function keptInSlot<T>(key: string, create: () => T, dispose?: (value: T) => unknown): T {
  if (!entries.has(key)) entries.set(key, { value: create(), dispose });
  return entries.get(key)!.value as T;
}

export async function forgetInSlot(key: string): Promise<void> {
  const entry = entries.get(key);
  entries.delete(key);
  await entry?.dispose?.(entry.value as never);
}

export function keysInSlot(): string[] {
  return [...entries.keys()];
}
