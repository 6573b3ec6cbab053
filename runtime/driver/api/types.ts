/** As a constraint, this makes TypeScript infer `(word) => [word, 1]` as giving a pair, not an array. Any value fits it. */
// eslint-disable-next-line @typescript-eslint/no-empty-object-type
export type InferTuples = [InferTuples, InferTuples] | {} | null | undefined | void;
