// The build makes this one file that holds the parts of zod that are listed here. Loading zod's own hundred files, with
// all their languages, would take a fifth of a program's start.
export { array, base64, boolean, custom, discriminatedUnion, enum, int, iso, literal, looseObject, never } from 'zod';
export { number, object, record, strictObject, string, tuple, union, uuid, ZodError } from 'zod';
export type { infer, ZodType } from 'zod';
