// The dots, the line and the scale of a profile.

import { binContig, spanOfBins } from "explorer/genome.js";
import { indices } from "explorer/numbers.js";

/** @typedef {import("explorer/draw-profiles.js").Profile} Profile */
/** @typedef {{span: Span, value: number, isCoarse: boolean}} Dot */
/** @typedef {{call: number, left: number, right: number}} Step One call, over some columns. */
/** @typedef {{top: number, ticks: number[], height: (value: number) => number}} Scale Heights run from 0 to 1. */

export const READS_PER_DOT = 20; // The share of fewer reads says little.
const MIN_TOP = 4;
const MAX_LINEAR_TOP = 10; // On a higher linear scale, one copy could not be told from two.
const SHOWN_SHARE = 0.99; // The highest of the dots and calls may lie on the upper edge.
const HEADROOM = 1.15; // This leaves room for the dots above the highest call.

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

/** Copy number, or the share of it that is haplotype A. @type {(profile: Profile, isAllelic: boolean) => Step[]} */
export function callSteps({ sources: { copies, haplotypeA }, row, columns: { first, stop } }, isAllelic) {
  /** @type {Step[]} */
  const steps = [];
  if (!copies) return steps;
  let [call, left] = [Number.NaN, 0];
  for (let column = 0; column <= first.length; column++) {
    let next = first[column] < stop[column] ? copies.value(row, first[column], stop[column]) : Number.NaN;
    if (isAllelic && haplotypeA) next = haplotypeA.value(row, first[column], stop[column]) / next;
    if (next === call) continue;
    if (Number.isFinite(call)) steps.push({ call, left, right: column });
    [call, left] = [next, column];
  }
  return steps;
}

/** @type {Scale} */
export const FRACTION_SCALE = { top: 1, ticks: [0, 0.5, 1], height: (share) => share };

/** The value under which nearly all lie. @param {number[]} values */
const nearlyHighest = (values) =>
  Float32Array.from(values).sort()[Math.floor(values.length * SHOWN_SHARE)] ?? 0;

/**
 * Linear or, under a high amplification, logarithmic. An amplicon that is a speck in the view does not flatten the rest.
 * @type {(steps: Step[][], dots: Dot[][]) => Scale}
 */
export function copyScale(steps, dots) {
  const calls = steps.map((some) => some.flatMap(({ call, left, right }) => Array(right - left).fill(call)));
  const counts = dots.map((some) => some.map(({ value }) => value));
  const highestCall = Math.max(...calls.map(nearlyHighest));
  const top = Math.ceil(Math.max(MIN_TOP, HEADROOM * highestCall, ...counts.map(nearlyHighest)));
  if (top <= MAX_LINEAR_TOP) {
    return { top, ticks: indices(top + 1), height: (copies) => Math.min(copies / top, 1) };
  }
  const doublings = indices(Math.floor(Math.log2(top))).map((power) => 2 ** (power + 1));
  return {
    top,
    ticks: [0, ...doublings],
    height: (copies) => Math.min(Math.log1p(copies / 2) / Math.log1p(top / 2), 1),
  };
}
