// The contigs end to end on one axis, with their bands, bins and masks.

import { clamp, firstAbove, numberText } from "explorer/numbers.js";
import { sample } from "explorer/unpacking.js";

/** @typedef {(typeof contigs)[number]} Contig */

const stored = sample.genome;
export const binSize = stored.binSize;
const MIN_VIEW_BINS = 10;

let length = 0;
export const contigs = stored.contigs.map((contig) => {
  const from = length;
  length += contig.end - contig.start + 1;
  return { ...contig, from, to: length };
});
const contigEnds = contigs.map((contig) => contig.to);

/** @type {Span} */
export const wholeGenome = { from: 0, to: length };

/**
 * The span of 1-based, inclusive coordinates. It is empty if they lie beyond the contig's bins.
 * @type {(contig: Contig, start: number, end: number) => Span}
 */
export const spanOn = (contig, start, end) => ({
  from: clamp(contig.from + start - contig.start, contig.from, contig.to),
  to: clamp(contig.from + end - contig.start + 1, contig.from, contig.to),
});

/** @param {number} position */
export const contigAt = (position) => contigs[Math.min(firstAbove(contigEnds, position), contigs.length - 1)];

/** @param {Span} span */
export const sizeOf = (span) => span.to - span.from;

/** @param {Span} span */
export const middleOf = (span) => (span.from + span.to) / 2;

/** @type {(one: Span, other: Span) => boolean} */
export const overlap = (one, other) => Math.max(one.from, other.from) < Math.min(one.to, other.to);

export const bands = contigs.flatMap((contig) =>
  contig.bands.map(([name, start, end, darkness]) => ({
    contig,
    name,
    darkness,
    ...spanOn(contig, start, end),
  })),
);

export const masks = stored.masks.map(([contig, start, end, reason]) => ({
  reason,
  ...spanOn(contigs[contig], start, end),
}));

export const binCount = stored.start.length;
export const binContig = stored.contig;
export const binFrom = Float64Array.from(stored.start, (start, bin) => {
  const contig = contigs[binContig[bin]];
  return contig.from + start - contig.start;
});
export const binTo = binFrom.map((from, bin) => from + stored.width[bin]);
export const binMiddle = binFrom.map((from, bin) => (from + binTo[bin]) / 2);

/** The bins that overlap a span. There may be none. @type {(span: Span) => BinRange} */
export const binsIn = (span) => [firstAbove(binTo, span.from), firstAbove(binFrom, span.to - 1)];

/** @type {(bins: BinRange) => Span} */
export const spanOfBins = ([first, stop]) => ({ from: binFrom[first], to: binTo[stop - 1] });

/** Such as `chr8:127,000,001-129,000,000`, or with a second contig after the dash. @param {Span} span */
export function placeText(span, format = numberText) {
  const [left, right] = [contigAt(span.from), contigAt(span.to - 1)];
  const start = format(Math.round(span.from - left.from + left.start));
  const end = format(Math.round(span.to - right.from + right.start - 1));
  return `${left.name}:${start}-${left === right ? "" : `${right.name}:`}${end}`;
}

/** Such as `8q24.21`, or nothing if the assembly has no bands. @param {number} position */
export function bandText(position) {
  const band = bands.find(({ from, to }) => from <= position && position < to);
  return band ? band.contig.label + band.name : "";
}

/** The nearest span that can be shown: within `limits`, and some bins wide. @param {Span} span */
export function viewable(span, limits = wholeGenome) {
  const size = Math.round(Math.min(Math.max(sizeOf(span), MIN_VIEW_BINS * binSize), sizeOf(limits)));
  const from = Math.round(clamp(middleOf(span) - size / 2, limits.from, limits.to - size));
  return { from, to: from + size };
}

/** The change of address that shows a span. @param {Span} span @returns {Changes} */
export const showing = (span) => ({ at: placeText(viewable(span), String) });
