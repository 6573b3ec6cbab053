/** These files take half a minute or more each, so `npm test` leaves them to `npm run test:programs`. */
export const SLOW_TESTS = [
  'test/examples/doc-comments.test.ts',
  'test/faults/faults.test.ts',
  'test/files/places.test.ts',
  'test/files/s3.test.ts',
  'test/sql/files/s3.test.ts',
  'test/sql/spark/spark-cases.test.ts',
];
