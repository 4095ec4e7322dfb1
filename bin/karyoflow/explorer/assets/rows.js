// Which cell each row of the heatmap shows.

import { setting } from "explorer/address.js";
import { compareValues, groupsBy } from "explorer/grouping.js";
import { clamp } from "explorer/numbers.js";
import { cells, clones } from "explorer/tables.js";
import { sample } from "explorer/unpacking.js";

/** @typedef {Group & {first: number}} Band A group in order, with the row at which it starts. */
/** @typedef {{band: Band, cells: number[], top: number, bottom: number}} PlacedBand The part of one that is in view. */

const MIN_BAND_HEIGHT = 11; // A band as high as a line of text is seen and can be named.
const MIN_ROWS = 3;

const similarity = new Int32Array(sample.order.length);
for (const [rank, cell] of sample.order.entries()) similarity[cell] = rank;

/** Sorting ten thousand cells takes too long to repeat while the view is dragged. */
let latest = { key: "", bands: /** @type {Band[]} */ ([]) };

/** @param {number[] | null} pair Two clones, to leave out all other cells. */
function orderedBands(pair) {
  const key = JSON.stringify([setting("group"), setting("order"), pair]);
  if (key === latest.key) return latest.bands;
  const values = cells.columns.get(setting("order") ?? "")?.values;
  /** @type {(one: number, other: number) => number} */
  const order = (one, other) =>
    (values ? compareValues(values[one], values[other]) : 0) || similarity[one] - similarity[other];
  const ofPair = [...new Set(pair)].flatMap((clone) =>
    sample.groups.filter(({ name }) => name === clones.names[clone]),
  );
  let first = 0;
  const bands = (pair ? ofPair : groupsBy(setting("group"))).map((group) => {
    first += group.cells.length;
    return { ...group, cells: group.cells.toSorted(order), first: first - group.cells.length };
  });
  latest = { key, bands };
  return bands;
}

export class Rows {
  /** @param {import("explorer/view.js").View} view */
  constructor(view) {
    this.bands = orderedBands(view.pair);
    this.cells = this.bands.flatMap((band) => band.cells);
    const [, first = 1, last = this.cells.length] = /^(\d+)-(\d+)$/.exec(setting("rows") ?? "") ?? [];
    const [start, stop] = this.limited(Number(first) - 1, Number(last));
    this.first = start;
    this.stop = stop;
    this.count = stop - start;
  }

  /** @type {(first: number, stop: number) => [number, number]} */
  limited(first, stop) {
    const count = Math.min(Math.max(Math.round(stop - first), MIN_ROWS), this.cells.length);
    const start = clamp(Math.round(first), 0, this.cells.length - count);
    return [start, start + count];
  }

  /** The change of address that shows some rows. @type {(first: number, stop: number) => Changes} */
  showing(first, stop) {
    const [start, end] = this.limited(first, stop);
    return { rows: end - start === this.cells.length ? null : `${start + 1}-${end}` };
  }

  /** The bands in view, with heights by their cells. One that would be too thin is stretched. @param {number} height */
  place(height) {
    const inView = this.bands
      .map((band) => ({
        band,
        cells: band.cells.slice(Math.max(this.first - band.first, 0), Math.max(this.stop - band.first, 0)),
      }))
      .filter(({ cells }) => cells.length);
    const floor = Math.min(MIN_BAND_HEIGHT, height / inView.length);
    const spare = inView.map(({ cells }) => Math.max((cells.length / this.count) * height - floor, 1e-9));
    const scale = (height - floor * inView.length) / spare.reduce((sum, wanted) => sum + wanted, 0);
    let edge = 0;
    return inView.map((part, place) => {
      const top = Math.round(edge);
      edge += floor + spare[place] * scale;
      return { ...part, top, bottom: Math.round(edge) };
    });
  }
}

/**
 * The cell of each row of pixels. A band with more cells than pixels shows evenly spaced ones.
 * @param {PlacedBand[]} placed
 * @param {number} density Rows of pixels to a unit of height.
 * @param {number | undefined} chosen A cell that is not to be left out.
 */
export function cellsOfPixels(placed, density, chosen) {
  return placed.flatMap(({ cells, top, bottom }) => {
    const length = (bottom - top) * density;
    const shown = Array.from(
      { length },
      (_, pixel) => cells[Math.floor(((pixel + 0.5) * cells.length) / length)],
    );
    const place = chosen === undefined ? -1 : cells.indexOf(chosen);
    if (place >= 0 && length) shown[Math.floor(((place + 0.5) * length) / cells.length)] = cells[place];
    return shown;
  });
}
