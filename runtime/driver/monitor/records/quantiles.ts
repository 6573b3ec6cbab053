/** Returns quantiles as Spark does: each is one of the values, never the mean of two. */
export function quantilesOf(values: ArrayLike<number>, quantiles: number[]): number[] {
  const sorted = Float64Array.from(values).sort();
  return quantiles.map((quantile) => sorted[Math.min(Math.floor(quantile * sorted.length), sorted.length - 1)] ?? 0);
}

export function medianOf(values: ArrayLike<number>): number {
  return quantilesOf(values, [0.5])[0];
}
