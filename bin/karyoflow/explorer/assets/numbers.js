// Arithmetic, and numbers as people read them.

const WHOLE = new Intl.NumberFormat("en", { maximumFractionDigits: 0 });
const BRIEF = new Intl.NumberFormat("en", { maximumSignificantDigits: 3 });

/** Puts cell2 before cell10. */
export const naturally = new Intl.Collator("en", { numeric: true }).compare;

/** @type {(value: number, low: number, high: number) => number} */
export const clamp = (value, low, high) => Math.max(low, Math.min(value, high));

/** @param {number} length */
export const indices = (length) => Array.from({ length }, (_, index) => index);

/**
 * The first place from `low` to `high` at which ascending values exceed `value`, or else `high`.
 * @param {ArrayLike<number>} values
 * @param {number} value
 */
export function firstAbove(values, value, low = 0, high = values.length) {
  while (low < high) {
    const middle = (low + high) >> 1;
    if (values[middle] > value) high = middle;
    else low = middle + 1;
  }
  return low;
}

/** Whole numbers in full, and fractions to three digits. @param {number} value */
export const numberText = (value) =>
  (Number.isInteger(value) || Math.abs(value) >= 100 ? WHOLE : BRIEF).format(value);

/** @type {(count: number, noun: string, plural?: string) => string} */
export const countOf = (count, noun, plural = `${noun}s`) =>
  `${numberText(count)} ${count === 1 ? noun : plural}`;

/** Such as `20 kb` or `1.24 Mb`. @param {number} bases */
export function lengthText(bases) {
  for (const [unit, size] of Object.entries({ Gb: 1e9, Mb: 1e6, kb: 1e3 })) {
    if (bases >= 0.9995 * size) return `${BRIEF.format(bases / size)} ${unit}`;
  }
  return `${Math.round(bases)} bp`;
}

/** The smallest of 1, 2, 5, 10, 20 and so on that reaches `least`. @param {number} least */
export function roundStep(least) {
  const power = 10 ** Math.floor(Math.log10(least));
  return power * ([1, 2, 5].find((factor) => factor * power >= least) ?? 10);
}
