// The dots, the line and the scale of a profile.

import { binContig, spanOfBins } from "explorer/genome.js";
import { indices } from "explorer/numbers.js";

/** @typedef {import("explorer/draw-profiles.js").Profile} Profile */
/** @typedef {{span: Span, value: number, isCoarse: boolean}} Dot */
/** @typedef {{ticks: number[], height: (value: number) => number}} Scale Heights run from 0 to 1. */

export const READS_PER_DOT = 20; // The share of fewer reads says little.
const MIN_TOP = 4;
const MAX_LINEAR_TOP = 10; // On a higher linear scale, one copy could not be told from two.
const SHOWN_SHARE = 0.99; // The highest of the dots may lie on the upper edge.

/** Each distinct range of bins that a source has for a profile's columns. @type {(source: Source, profile: Profile) => {bins: BinRange, isCoarse: boolean}[]} */
function storedRanges(source, { row, columns: { first, stop } }) {
  const ranges = [];
  let last = [0, 0];
  for (let column = 0; column < first.length; column++) {
    if (first[column] === stop[column]) continue;
    const bins = source.extent(row, first[column], stop[column]);
    if (bins[0] === last[0] && bins[1] === last[1]) continue;
    ranges.push({ bins, isCoarse: bins[1] - bins[0] > stop[column] - first[column] });
    last = bins;
  }
  return ranges;
}

/** @param {Profile} profile @returns {Dot[]} */
export function countDots(profile) {
  const { counts } = profile.sources;
  return storedRanges(counts, profile)
    .map(({ bins, isCoarse }) => ({
      span: spanOfBins(bins),
      value: counts.value(profile.row, ...bins),
      isCoarse,
    }))
    .filter(({ value }) => value >= 0);
}

/** Neighbouring columns join until they have enough reads, or their chromosome ends. @param {Profile} profile */
export function fractionDots(profile) {
  const { fractions } = profile.sources;
  /** @type {Dot[]} */
  const dots = [];
  if (!fractions) return dots;
  const ranges = storedRanges(fractions, profile);
  let [first, reads] = [0, 0];
  for (const [place, { bins, isCoarse }] of ranges.entries()) {
    if (!reads) first = bins[0];
    reads += fractions.reads(profile.row, ...bins);
    const isLast = binContig[ranges[place + 1]?.bins[0]] !== binContig[first];
    if (reads < READS_PER_DOT && !isLast) continue;
    if (reads && first < bins[1]) {
      dots.push({
        span: spanOfBins([first, bins[1]]),
        value: fractions.value(profile.row, first, bins[1]),
        isCoarse,
      });
    }
    reads = 0;
  }
  return dots;
}

/**
 * The calls as the outline of an SVG path: copy number, or the share of it that is haplotype A.
 * @type {(profile: Profile, isAllelic: boolean, left: number, yOf: (value: number) => number) => string}
 */
export function callOutline(
  { sources: { copies, haplotypeA }, row, columns: { first, stop } },
  isAllelic,
  left,
  yOf,
) {
  if (!copies) return "";
  let outline = "";
  let [call, since] = [Number.NaN, 0];
  for (let column = 0; column <= first.length; column++) {
    let next = first[column] < stop[column] ? copies.value(row, first[column], stop[column]) : Number.NaN;
    if (isAllelic && haplotypeA) next = haplotypeA.value(row, first[column], stop[column]) / next;
    if (next === call) continue;
    if (Number.isFinite(call)) outline += `M${left + since} ${yOf(call).toFixed(1)}H${left + column}`;
    [call, since] = [next, column];
  }
  return outline;
}

/** @type {Scale} */
export const FRACTION_SCALE = { ticks: [0, 0.5, 1], height: (share) => share };

/** Linear or, under a high amplification, logarithmic. @type {(calls: number[], dots: Dot[][]) => Scale} */
export function copyScale(calls, dots) {
  const highs = dots.map(
    (some) =>
      new Float32Array(some.map(({ value }) => value)).sort()[Math.floor(some.length * SHOWN_SHARE)] ?? 0,
  );
  const top = Math.ceil(Math.max(MIN_TOP, 1.1 * Math.max(...calls) + 0.5, ...highs));
  if (top <= MAX_LINEAR_TOP) {
    return { ticks: indices(top + 1), height: (copies) => Math.min(copies / top, 1) };
  }
  const doublings = indices(Math.floor(Math.log2(top))).map((power) => 2 ** (power + 1));
  return {
    ticks: [0, ...doublings],
    height: (copies) => Math.min(Math.log1p(copies / 2) / Math.log1p(top / 2), 1),
  };
}
