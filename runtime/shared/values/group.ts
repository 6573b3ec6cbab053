/** A group holds the values of one key when they are too many for an array. Wherever it is sent, it arrives as an array. */
export class Group<T = unknown> implements Iterable<T> {
  readonly #read: () => Iterator<T>;

  constructor(
    readonly length: number,
    read: () => Iterator<T>,
  ) {
    this.#read = read;
  }

  [Symbol.iterator](): Iterator<T> {
    return this.#read();
  }

  toJSON(): T[] {
    return [...this];
  }

  toString(): string {
    return String([...this]);
  }
}
