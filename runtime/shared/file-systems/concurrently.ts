const WIDTH = 16;

/** Maps a few items at a time. After a failure it starts no more, and waits for those under way. */
export async function concurrently<T, U>(items: readonly T[], f: (item: T) => Promise<U>): Promise<U[]> {
  const results = new Array<U>(items.length);
  const errors: unknown[] = [];
  const remaining = items.entries();
  async function work(): Promise<void> {
    try {
      for (const [index, item] of remaining) {
        if (errors.length > 0) return;
        results[index] = await f(item);
      }
    } catch (error) {
      errors.push(error);
    }
  }
  await Promise.all(Array.from({ length: WIDTH }, work));
  if (errors.length > 0) throw errors[0];
  return results;
}
