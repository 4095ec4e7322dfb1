// The genome view's figure, for the screen or for a file.

import { drawDifference, listedEvents } from "explorer/comparison.js";
import { drawAxis, drawBands } from "explorer/draw-axis.js";
import { drawEvents, drawGenes } from "explorer/draw-features.js";
import { drawHeatmap } from "explorer/draw-heatmap.js";
import { caveats, drawLegend, drawNote, profileNotes } from "explorer/draw-legend.js";
import { drawProfiles, profiled } from "explorer/draw-profiles.js";
import { Drawing, fitted } from "explorer/drawing.js";
import { eventTitle } from "explorer/events.js";
import { placeText, sizeOf, wholeGenome } from "explorer/genome.js";
import { clamp } from "explorer/numbers.js";
import { Rows } from "explorer/rows.js";
import { cells, clones, events, genes } from "explorer/tables.js";
import { sample } from "explorer/unpacking.js";

/** @typedef {import("explorer/view.js").View} View */
/** @typedef {ReturnType<typeof drawFigure>} Figure */
/**
 * @typedef {object} Medium
 * @property {number} width
 * @property {number} height What can be seen at once. The heatmap takes part of it.
 * @property {typeof import("explorer/colours.js").THEMES.light} theme
 * @property {number} density
 * @property {boolean} isTitled
 */

const HEATMAP_SHARE = 0.38; // This leaves room for two profiles beneath it.
const MIN_HEATMAP_HEIGHT = 200;
const MAX_HEATMAP_HEIGHT = 640;
const HEIGHT_PER_GROUP = 20;

/** @param {View} view @param {Medium} medium */
export function drawFigure(view, { width, height, theme, density, isTitled }) {
  const drawing = new Drawing(view.span, width, theme, density);
  const { pair } = view;
  if (isTitled) {
    drawing.text(fitted(figureTitle(view), 0.75 * width), 2, 14, "start", {
      "font-size": 13,
      "font-weight": "bold",
    });
    drawing.y += 30;
  }
  drawAxis(drawing);
  drawBands(drawing);
  drawGenes(drawing, view);
  drawEvents(drawing, view, listedEvents(pair));

  const rows = new Rows(view);
  const share = pair ? HEATMAP_SHARE / 2 : sample.calls ? HEATMAP_SHARE : 1.3 * HEATMAP_SHARE;
  const wanted = Math.max(share * height, HEIGHT_PER_GROUP * rows.bands.length);
  const heatmap = drawHeatmap(
    drawing,
    view,
    rows,
    Math.round(clamp(wanted, MIN_HEATMAP_HEIGHT, MAX_HEATMAP_HEIGHT)),
  );
  drawLegend(drawing, view);
  drawNote(drawing, caveats(drawing, view, rows, heatmap.shownCells));

  if (pair) drawDifference(drawing, pair);
  if (profiled(view).length || view.cell !== undefined) {
    drawProfiles(drawing, view);
    drawing.y += 4;
    drawAxis(drawing);
    drawNote(drawing, profileNotes(drawing, view));
  }
  drawing.y = Math.ceil(drawing.y + 4);
  drawing.svg.setAttribute("height", `${drawing.y}`);
  return { view, drawing, rows, heatmap: heatmap.box };
}

/** The sample, the selection and the place. @param {View} view */
export function figureTitle({ event, gene, cell, pair, span }) {
  const { assembly } = sample.genome;
  const parts = [
    event !== undefined && `${events.names[event]}, ${eventTitle(event)}`,
    gene !== undefined && genes.names[gene],
    cell !== undefined && `cell ${cells.names[cell]}`,
    pair && `clones ${pair.map((clone) => clones.names[clone]).join(" and ")}`,
    (sizeOf(span) === sizeOf(wholeGenome) ? "whole genome" : placeText(span)) +
      (assembly && ` (${assembly})`),
  ];
  return `${sample.name}: ${parts.filter(Boolean).join("; ")}`;
}

/** Puts a figure on the page. @type {(figure: Figure, parent: HTMLElement) => void} */
export function mount({ drawing }, parent) {
  for (const { canvas, x, y, width, height } of drawing.rasters) {
    Object.assign(canvas.style, {
      left: `${x}px`,
      top: `${y}px`,
      width: `${width}px`,
      height: `${height}px`,
    });
  }
  parent.replaceChildren(...drawing.rasters.map(({ canvas }) => canvas), drawing.svg);
}
