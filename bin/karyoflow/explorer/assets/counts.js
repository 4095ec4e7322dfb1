// Corrected counts on the scale of copy number, as a `Source`.

import { sample } from "explorer/unpacking.js";

/** @typedef {{first: number, stop: number, levels: Uint8Array}} CloseUp A cell's single bins around its own event. */

const binWeights = sample.counts.weight;

/** Each cell's close-ups. */
export function closeUpsByCell() {
  /** @type {CloseUp[][]} */
  const byCell = [];
  const { places, levels } = sample.counts.closeUps;
  let read = 0;
  for (const [cell, first, stop] of places) {
    byCell[cell] ??= [];
    byCell[cell].push({ first, stop, levels: levels.subarray(read, read + stop - first) });
    read += stop - first;
  }
  return byCell;
}

export class Counts {
  /**
   * @param {StoredLevels} stored
   * @param {import("explorer/sources.js").Windows} windows
   * @param {CloseUp[][]} closeUps
   */
  constructor({ levels, steps }, windows, closeUps = []) {
    this.levels = levels;
    this.windows = windows;
    this.closeUps = closeUps;
    this.missing = 256 ** levels.BYTES_PER_ELEMENT - 1;
    this.copies = new Float64Array(this.missing).map((_, level) => Math.expm1(level / steps));
    this.weights = new Float32Array(windows.count);
    for (let bin = 0; bin < binWeights.length; bin++) this.weights[windows.ofBin[bin]] += binWeights[bin];
  }

  /** @type {(row: number, first: number, stop: number) => CloseUp | undefined} */
  closeUp(row, first, stop) {
    return this.closeUps[row]?.find((closeUp) => closeUp.first <= first && stop <= closeUp.stop);
  }

  /**
   * The mean over some windows, each weighted by the fragments that it should yield.
   * @param {Uint8Array | Uint16Array} levels
   * @param {number} offset Where window 0 would be in `levels`.
   * @param {Float32Array} weights
   * @param {number} first
   * @param {number} stop
   */
  mean(levels, offset, weights, first, stop) {
    let sum = 0;
    let weight = 0;
    for (let window = first; window < stop; window++) {
      const level = levels[offset + window];
      if (level === this.missing) continue;
      sum += this.copies[level] * weights[window];
      weight += weights[window];
    }
    return sum / weight;
  }

  /** @type {Source["value"]} */
  value(row, first, stop) {
    const closeUp = this.closeUp(row, first, stop);
    if (closeUp) return this.mean(closeUp.levels, -closeUp.first, binWeights, first, stop);
    const { windows } = this;
    return this.mean(
      this.levels,
      row * windows.count,
      this.weights,
      windows.first(first, stop),
      windows.stop(first, stop),
    );
  }

  /** @type {Source["extent"]} */
  extent(row, first, stop) {
    return this.closeUp(row, first, stop) ? [first, stop] : this.windows.extent(first, stop);
  }
}
