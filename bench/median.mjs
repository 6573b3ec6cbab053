export function median(figures) {
  return Number(Number(figures.toSorted((a, b) => a - b)[figures.length >> 1]).toPrecision(3));
}
