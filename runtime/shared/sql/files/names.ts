/** Finds a column by its name. As everywhere in SQL, the case of its letters does not count. */
export function findByName<Column extends { name: string }>(columns: Column[], name: string): Column | undefined {
  const wanted = name.toLowerCase();
  return columns.find((column) => column.name.toLowerCase() === wanted);
}
