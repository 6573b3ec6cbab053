// These functions give conditions for compiled code. Each is true if the object in the variable `value` does not fit.

export function isNotDateCode(value: string): string {
  return `${value}.constructor !== Date || Object.getPrototypeOf(${value}) !== Date.prototype`;
}

export function isNotTupleCode(value: string, length: number): string {
  const hasOtherShape = `!Array.isArray(${value}) || ${value}.length !== ${length}`;
  // A RegExp match is an array with properties of its own.
  return `${hasOtherShape} || ${value}.constructor !== Array || ${value}.index !== undefined`;
}
