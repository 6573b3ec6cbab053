// A decimal is exact text with no zeros at either end.
const DECIMAL = /^([+-]?)(\d*)(?:\.(\d*))?(?:e([+-]?\d{1,3}))?$/i;

interface Decimal {
  /** This is the value times 10 to the power of `scale`. */
  unscaled: bigint;
  scale: number;
}

export function parseDecimal(text: string): Decimal | undefined {
  const [, sign, whole = '', fraction = '', exponent = '0'] = DECIMAL.exec(text) ?? [];
  if (whole + fraction === '') return undefined;
  const scale = fraction.length - Number(exponent);
  return { unscaled: BigInt(sign + whole + fraction + '0'.repeat(Math.max(0, -scale))), scale: Math.max(0, scale) };
}

export function formatDecimal(unscaled: bigint | number, scale: number): string {
  const digits = String(unscaled < 0 ? -unscaled : unscaled).padStart(scale + 1, '0');
  const point = digits.length - scale;
  let end = digits.length;
  while (end > point && digits[end - 1] === '0') end--;
  return (unscaled < 0 ? '-' : '') + digits.slice(0, point) + (end > point ? `.${digits.slice(point, end)}` : '');
}

/** Gives undefined if digits would be lost. */
export function rescale({ unscaled, scale }: Decimal, wanted: number): bigint | undefined {
  if (wanted >= scale) return unscaled * 10n ** BigInt(wanted - scale);
  const divisor = 10n ** BigInt(scale - wanted);
  return unscaled % divisor === 0n ? unscaled / divisor : undefined;
}
