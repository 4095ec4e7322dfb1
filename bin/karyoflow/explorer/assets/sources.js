// The stored matrices, each as a `Source` of values for any row and range of bins.

import { binCount } from "explorer/genome.js";
import { firstAbove } from "explorer/numbers.js";

const RUN_FIELDS = ["bins", "copies", "haplotypeA", "balance"];

/** One field of the calls, which are stored as runs. A range has the call of its middle bin. */
export class Calls {
  /** @param {Int32Array} runs @param {"copies" | "haplotypeA" | "balance"} field */
  constructor(runs, field) {
    const count = runs.length / RUN_FIELDS.length;
    const place = RUN_FIELDS.indexOf(field);
    this.stops = new Int32Array(count);
    this.calls = new Float32Array(count);
    this.rowStarts = [0];
    for (let run = 0, stop = 0; run < count; run++) {
      const call = runs[run * RUN_FIELDS.length + place];
      stop = (stop % binCount) + runs[run * RUN_FIELDS.length];
      this.stops[run] = stop;
      this.calls[run] = call < 0 ? Number.NaN : call;
      if (stop === binCount) this.rowStarts.push(run + 1);
    }
  }

  /** @type {(row: number, bin: number) => number} */
  runAt(row, bin) {
    return firstAbove(this.stops, bin, this.rowStarts[row], this.rowStarts[row + 1]);
  }

  /** @type {Source["value"]} */
  value(row, first, stop) {
    return this.calls[this.runAt(row, (first + stop) >> 1)];
  }

  /** @type {Source["extent"]} */
  extent(row, first, stop) {
    const run = this.runAt(row, (first + stop) >> 1);
    return [run === this.rowStarts[row] ? 0 : this.stops[run - 1], this.stops[run]];
  }

  /** The distinct calls in a range of bins, in ascending order. @type {(row: number, bins: BinRange) => number[]} */
  distinct(row, [first, stop]) {
    const calls = stop > first ? this.calls.slice(this.runAt(row, first), this.runAt(row, stop - 1) + 1) : [];
    return [...new Set(calls)].filter((call) => call >= 0).sort((one, other) => one - other);
  }
}

/** Bins in groups. A range stands for the windows whose middle it holds, or else for the one around it. */
export class Windows {
  /** @param {Int32Array} firsts Each window's first bin. */
  constructor(firsts) {
    this.count = firsts.length;
    this.edges = new Int32Array(this.count + 1).fill(binCount);
    this.edges.set(firsts);
    this.ofBin = new Int32Array(binCount);
    this.middlesBefore = new Int32Array(binCount + 1);
    for (let window = 0; window < this.count; window++) {
      const [first, stop] = [this.edges[window], this.edges[window + 1]];
      for (let bin = first; bin < stop; bin++) {
        this.ofBin[bin] = window;
        this.middlesBefore[bin + 1] = bin < (first + stop) >> 1 ? window : window + 1;
      }
    }
  }

  /** @type {(first: number, stop: number) => number} */
  first(first, stop) {
    const before = this.middlesBefore[first];
    return before < this.middlesBefore[stop] ? before : this.ofBin[(first + stop) >> 1];
  }

  /** @type {(first: number, stop: number) => number} */
  stop(first, stop) {
    return Math.max(this.middlesBefore[stop], this.first(first, stop) + 1);
  }

  /** @type {(first: number, stop: number) => BinRange} */
  extent(first, stop) {
    return [this.edges[this.first(first, stop)], this.edges[this.stop(first, stop)]];
  }
}

export const singleBins = new Windows(new Int32Array(binCount).map((_, bin) => bin));

/** The share of haplotype A among the reads at heterozygous sites. */
export class Fractions {
  /** @param {Uint32Array[]} reads Those of A and of B. @param {Windows} windows */
  constructor([readsA, readsB], windows) {
    this.readsA = readsA;
    this.readsB = readsB;
    this.windows = windows;
  }

  /** @type {(reads: Uint32Array, row: number, first: number, stop: number) => number} */
  sum(reads, row, first, stop) {
    const offset = row * this.windows.count;
    const end = offset + this.windows.stop(first, stop);
    let total = 0;
    for (let place = offset + this.windows.first(first, stop); place < end; place++) total += reads[place];
    return total;
  }

  /** The reads of both haplotypes. @type {Source["value"]} */
  reads(row, first, stop) {
    return this.sum(this.readsA, row, first, stop) + this.sum(this.readsB, row, first, stop);
  }

  /** @type {Source["value"]} */
  value(row, first, stop) {
    const ofA = this.sum(this.readsA, row, first, stop);
    return ofA / (ofA + this.sum(this.readsB, row, first, stop));
  }

  /** @type {Source["extent"]} */
  extent(_row, first, stop) {
    return this.windows.extent(first, stop);
  }
}
