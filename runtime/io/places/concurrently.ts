const WIDTH = 16;

/** Maps a few items at a time. After a failure it starts no more, and waits for those under way. */
export async function concurrently<T, U>(items: readonly T[], f: (item: T) => Promise<U>): Promise<U[]> {
  const results = new Array<U>(items.length);
  const errors: unknown[] = [];
  let next = 0;
  async function work(): Promise<void> {
    while (next < items.length && errors.length === 0) {
      const index = next++;
      results[index] = await f(items[index]);
    }
  }
  await Promise.all(Array.from({ length: WIDTH }, () => work().catch((error: unknown) => errors.push(error))));
  if (errors.length > 0) throw errors[0];
  return results;
}
