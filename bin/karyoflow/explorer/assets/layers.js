// What the heatmap and the profiles can show, for cells and for clones.

import { balanceColour, copyColour, fractionColour } from "explorer/colours.js";
import { Counts, closeUpsByCell } from "explorer/counts.js";
import { countOf } from "explorer/numbers.js";
import { Calls, Fractions, singleBins, Windows } from "explorer/sources.js";
import { sample } from "explorer/unpacking.js";

/**
 * @typedef {ReturnType<typeof sourcesOf>} Sources
 * @typedef {object} Layer
 * @property {string} title
 * @property {boolean} isAllelic
 * @property {(sources: Sources) => Source | null} source
 * @property {(value: number) => number} colour
 * @property {(sources: Sources, row: number, ...bins: BinRange) => string} describe
 * @property {[number, string][]} key The values of the legend, with their labels.
 */

/** @param {"cells" | "clones"} of */
function sourcesOf(of) {
  const { calls, counts, alleleReads } = sample;
  const windows = (/** @type {Int32Array} */ firsts) => (of === "cells" ? new Windows(firsts) : singleBins);
  return {
    counts: new Counts(counts[of], windows(counts.windows), of === "cells" ? closeUpsByCell() : []),
    copies: calls && new Calls(calls[of], "copies"),
    haplotypeA: calls && alleleReads && new Calls(calls[of], "haplotypeA"),
    balance: calls && alleleReads && new Calls(calls[of], "balance"),
    fractions: alleleReads && new Fractions(alleleReads[of], windows(alleleReads.windows)),
  };
}

export const cellSources = sourcesOf("cells");
export const cloneSources = sourcesOf("clones");

const { key, balances } = sample.palette;
/** @type {Layer["key"]} */
const COPY_KEY = key.map((copies, place) => [copies, place === key.length - 1 ? `${copies}+` : `${copies}`]);

/** @type {Record<string, Layer>} */
const ALL_LAYERS = {
  calls: {
    title: "Copy number",
    isAllelic: false,
    source: (sources) => sources.copies,
    colour: copyColour,
    key: COPY_KEY,
    describe(sources, ...place) {
      const copies = sources.copies?.value(...place) ?? Number.NaN;
      return copies >= 0 ? `Call: ${countOf(copies, "copy", "copies")}` : "No call";
    },
  },
  counts: {
    title: "Corrected counts",
    isAllelic: false,
    source: (sources) => sources.counts,
    colour: copyColour,
    key: COPY_KEY,
    describe(sources, ...place) {
      const copies = sources.counts.value(...place);
      const decimals = sources === cloneSources && copies < 10 ? 2 : 1;
      return copies >= 0 ? `Counts: ${copies.toFixed(decimals)} copies` : "Too few reads to measure";
    },
  },
  alleles: {
    title: "Allele calls",
    isAllelic: true,
    source: (sources) => sources.balance,
    colour: balanceColour,
    key: balances.map(({ name }, balance) => [balance, name]),
    describe({ copies, haplotypeA, balance }, ...place) {
      const ofA = haplotypeA?.value(...place) ?? Number.NaN;
      if (!copies || !balance || Number.isNaN(ofA)) return "No allele call";
      const name = balances[balance.value(...place)]?.name ?? "Unpaired in the normal genome";
      return `${name}: ${ofA} A + ${copies.value(...place) - ofA} B`;
    },
  },
  fractions: {
    title: "Share of A",
    isAllelic: true,
    source: (sources) => sources.fractions,
    colour: fractionColour,
    key: [0, 0.25, 0.5, 0.75, 1].map((share) => [share, `${share}`]),
    describe({ fractions }, ...place) {
      const reads = fractions?.reads(...place);
      if (!fractions || !reads) return "No read at a heterozygous site";
      return `Haplotype A: ${Math.round(fractions.value(...place) * reads)} of ${countOf(reads, "read")}`;
    },
  },
};

/** Those that this sample has, by their name in the address. */
export const layers = new Map(Object.entries(ALL_LAYERS).filter(([, layer]) => layer.source(cellSources)));

/** The calls and the evidence at one place, a line for each. @type {(sources: Sources, row: number, bins: BinRange) => string[]} */
export const describeAll = (sources, row, bins) =>
  [...layers.values()].map((layer) => layer.describe(sources, row, ...bins));
