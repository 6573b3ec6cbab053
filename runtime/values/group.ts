/** The values of one key when they are too many for an array. Wherever it is sent, it arrives as an array. */
export class Group<T = unknown> implements Iterable<T> {
  constructor(private readonly read: () => Iterator<T>) {}

  [Symbol.iterator](): Iterator<T> {
    return this.read();
  }
}
