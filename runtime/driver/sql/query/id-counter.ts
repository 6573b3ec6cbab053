/** Makes a function that gives 0, 1, 2 and so on. */
export function idCounter(): () => number {
  let nextId = 0;
  return () => {
    const id = nextId;
    nextId++;
    return id;
  };
}
