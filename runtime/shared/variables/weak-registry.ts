/** Finds the driver's shared variables by the ids that tasks know, for as long as the program or a plan holds them. */
export class WeakRegistry<T extends object> {
  private nextId = 0;
  private readonly entries = new Map<number, WeakRef<T>>();
  private readonly collected = new FinalizationRegistry<{ id: number; onCollected?(id: number): void }>((held) => {
    this.entries.delete(held.id);
    held.onCollected?.(held.id);
  });

  add<Made extends T>(make: (id: number) => Made, onCollected?: (id: number) => void): Made {
    const id = this.nextId;
    this.nextId++;
    const value = make(id);
    this.entries.set(id, new WeakRef(value));
    this.collected.register(value, { id, onCollected });
    return value;
  }

  get(id: number): T | undefined {
    return this.entries.get(id)?.deref();
  }
}
