// Zooming and panning, as changes of the address.

import { opening } from "explorer/draw-heatmap.js";
import { middleOf, showing, sizeOf, viewable } from "explorer/genome.js";
import { clamp } from "explorer/numbers.js";

/** @typedef {import("explorer/figure.js").Figure} Figure */
/** @typedef {import("explorer/rows.js").Rows} Rows */

/** A factor under 1 zooms in. The place at `anchor` stays where it is. @type {(span: Span, factor: number, anchor?: number) => Changes} */
export function zoomed(span, factor, anchor = middleOf(span)) {
  const size = sizeOf(viewable({ from: 0, to: sizeOf(span) * factor }));
  const from = anchor - ((anchor - span.from) * size) / sizeOf(span);
  return showing({ from, to: from + size });
}

/** By a share of the span. @type {(span: Span, share: number) => Changes} */
export const panned = (span, share) =>
  showing({ from: span.from + share * sizeOf(span), to: span.to + share * sizeOf(span) });

/** Around the chosen cell, if it is in view. @type {(figure: Figure, factor: number) => Changes} */
export function zoomedRows({ rows, view }, factor) {
  const chosen = rows.cells.indexOf(view.cell ?? -1);
  const middle = rows.first <= chosen && chosen < rows.stop ? chosen : rows.first + rows.count / 2;
  return rows.showing(middle - (rows.count * factor) / 2, middle + (rows.count * factor) / 2);
}

/** @type {(rows: Rows, cells: number) => Changes} */
export const pannedRows = (rows, cells) => rows.showing(rows.first + cells, rows.stop + cells);

/** Opens the cell above or below the chosen one, and keeps it in view. @type {(figure: Figure, step: number) => Changes} */
export function nextCell({ rows, view }, step) {
  const chosen = rows.cells.indexOf(view.cell ?? -1);
  const place = chosen < 0 ? rows.first : clamp(chosen + step, 0, rows.cells.length - 1);
  const beyond = place - clamp(place, rows.first, rows.stop - 1);
  return { ...opening(rows.cells[place], view), ...pannedRows(rows, beyond) };
}
