// Which bins each column of pixels shows.

import { isDrastic, peaks } from "explorer/events.js";
import { binContig, binFrom, binMiddle, binsIn, binTo, middleOf, overlap, sizeOf } from "explorer/genome.js";
import { firstAbove } from "explorer/numbers.js";

export const MIN_EVENT_WIDTH = 3; // Narrower stripes are overlooked.

/** @typedef {{first: Int32Array, stop: Int32Array}} Columns Where the two are equal, there is no bin. */

/**
 * A column has the bins whose middle it holds, or else the bin around it. It keeps to one contig.
 * @type {(span: Span, count: number) => Columns}
 */
export function columnsOver(span, count) {
  const columns = { first: new Int32Array(count), stop: new Int32Array(count) };
  const step = sizeOf(span) / count;
  for (let column = 0; column < count; column++) {
    const left = span.from + column * step;
    let [first, stop] = [firstAbove(binMiddle, left), firstAbove(binMiddle, left + step)];
    if (first === stop) {
      first = firstAbove(binTo, left + step / 2);
      stop = binFrom[first] <= left + step / 2 ? first + 1 : first;
    } else {
      const contig = binContig[(first + stop) >> 1];
      [first, stop] = [
        firstAbove(binContig, contig - 1, first, stop),
        firstAbove(binContig, contig, first, stop),
      ];
    }
    columns.first[column] = first;
    columns.stop[column] = stop;
  }
  return columns;
}

/**
 * The columns, with a few given over to the peak of each amplification or deletion that is narrower.
 * @param {Columns} columns
 * @param {Span} span
 * @param {number[]} events The first have precedence.
 * @param {number} density Columns to a pixel of the screen.
 */
export function widened(columns, span, events, density) {
  const count = columns.first.length;
  const [step, width] = [sizeOf(span) / count, MIN_EVENT_WIDTH * density];
  const narrow = events.filter(
    (event) => overlap(peaks[event], span) && sizeOf(peaks[event]) < width * step && isDrastic(event),
  );
  if (!narrow.length) return columns;
  const changed = { first: columns.first.slice(), stop: columns.stop.slice() };
  for (const event of narrow.reverse()) {
    const left = Math.max(Math.round((middleOf(peaks[event]) - span.from) / step - width / 2), 0);
    const [first, stop] = binsIn(peaks[event]);
    changed.first.fill(first, left, left + width);
    changed.stop.fill(stop, left, left + width);
  }
  return changed;
}

/**
 * Colours one row of pixels.
 * @param {Int32Array} pixels
 * @param {Columns} columns
 * @param {Source} source
 * @param {number} row
 * @param {(value: number) => number} colourOf
 */
export function paintRow(pixels, { first, stop }, source, row, colourOf) {
  let colour = 0;
  for (let column = 0; column < first.length; column++) {
    if (column === 0 || first[column] !== first[column - 1] || stop[column] !== stop[column - 1]) {
      colour = colourOf(
        first[column] < stop[column] ? source.value(row, first[column], stop[column]) : Number.NaN,
      );
    }
    pixels[column] = colour;
  }
}
