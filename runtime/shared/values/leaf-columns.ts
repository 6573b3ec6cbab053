// These functions write columns whose values hold no other values. They run for each record.
import type { ByteWriter } from './bytes.js';
import { ColumnKind } from './column-kind.js';

export function writeNulls(out: ByteWriter): true {
  out.u8(ColumnKind.Nulls);
  return true;
}

export function writeNumbers(out: ByteWriter, numbers: Float64Array | Int32Array): true {
  const integers = numbers instanceof Int32Array || allIntegers(numbers);
  out.u8(integers ? ColumnKind.Integers : ColumnKind.Doubles);
  if (integers && numbers.length <= 16) for (const number of numbers) out.u32(number);
  else out.raw(integers ? new Int32Array(numbers) : numbers);
  return true;
}

function allIntegers(numbers: Float64Array): boolean {
  for (let i = 0; i < numbers.length; i++) {
    const number = numbers[i];
    if ((number | 0) !== number || (number === 0 && 1 / number < 0)) return false;
  }
  return true;
}

export function writeStrings(out: ByteWriter, strings: string[]): true {
  out.u8(ColumnKind.Strings);
  for (let i = 0; i < strings.length; i++) writeLength(out, strings[i].length);
  out.string(strings.join(''));
  return true;
}

export function writeLength(out: ByteWriter, length: number): void {
  out.u8(Math.min(length, 255));
  if (length >= 255) out.u32(length);
}

export function writeBooleans(out: ByteWriter, booleans: boolean[]): true {
  out.u8(ColumnKind.Booleans);
  for (let i = 0; i < booleans.length; i++) out.u8(booleans[i] ? 1 : 0);
  return true;
}

export function writeDates(out: ByteWriter, dates: Date[]): true {
  out.u8(ColumnKind.Dates);
  for (let i = 0; i < dates.length; i++) out.f64(dates[i].getTime());
  return true;
}
