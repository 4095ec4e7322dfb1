// The cells along the genome, with the names of their groups.

import { setting } from "explorer/address.js";
import { fromHex, THEMES, visible } from "explorer/colours.js";
import { columnsOver, paintRow, widened } from "explorer/columns.js";
import { drawBorders, sizedPlace, whyEmpty } from "explorer/draw-axis.js";
import { drawMark } from "explorer/draw-features.js";
import { drawTree } from "explorer/draw-tree.js";
import { fitted, textWidth } from "explorer/drawing.js";
import { privateEvents, sharedEvents } from "explorer/events.js";
import { bandText, showing, spanOfBins } from "explorer/genome.js";
import { colouring, groupsBy } from "explorer/grouping.js";
import { cellSources, describeAll } from "explorer/layers.js";
import { countOf } from "explorer/numbers.js";
import { cellsOfPixels } from "explorer/rows.js";
import { cells, clones, standing } from "explorer/tables.js";
import { sample } from "explorer/unpacking.js";

/** @typedef {import("explorer/drawing.js").Drawing} Drawing */
/** @typedef {import("explorer/view.js").View} View */
/** @typedef {import("explorer/rows.js").Rows} Rows */

const STRIP_WIDTH = 8;
const MIN_NAMED_ROW_HEIGHT = 11; // Rows that are enlarged so far show their cells' names, in place of the tree.
const INK = THEMES.light.ink; // The heatmap is light in both themes.

/** @type {(drawing: Drawing, view: View, rows: Rows, height: number) => {box: Box, shownCells: number}} */
export function drawHeatmap(drawing, view, rows, height) {
  const { span, layer } = view;
  const { density } = drawing;
  const box = drawing.box(span, drawing.y, height);
  const placed = rows.place(height);
  const shown = cellsOfPixels(placed, density, view.cell);
  const source = layer.source(cellSources) ?? cellSources.counts;
  const common = widened(columnsOver(span, box.width * density), span, sharedEvents, density);
  const columnsOf = (/** @type {number} */ cell) => widened(common, span, privateEvents(cell), density);

  /** @type {Int32Array} */
  let above;
  drawing.raster(box, common.first.length, shown.length, (pixels, row) => {
    if (shown[row] === shown[row - 1]) pixels.set(above);
    else paintRow(pixels, columnsOf(shown[row]), source, shown[row], layer.colour);
    above = pixels;
  });
  drawing.zone(box, (x, y) => {
    const cell = shown[Math.floor((y - box.y) * density)];
    const { first, stop } = columnsOf(cell);
    const column = Math.floor((x - box.x) * density);
    const lines = describePlace(view, cellSources, cell, [first[column], stop[column]], drawing.position(x));
    return { lines: [cells.names[cell], standing(cell), ...lines], click: opening(cell, view) };
  });

  drawBorders(drawing, box, INK);
  const thick = placed.filter(({ top, bottom }) => top > 0 && bottom - top > 4);
  drawing.path(thick.map(({ top }) => `M${box.x} ${box.y + top}h${box.width}`).join(""), INK, {
    "stroke-width": 0.6,
  });
  drawing.rect(box, "none", { stroke: drawing.theme.muted, "stroke-width": 0.6 });
  drawMark(drawing, view, box, INK);
  if (view.cell !== undefined && shown.includes(view.cell)) {
    const [top, bottom] = [shown.indexOf(view.cell) / density, (shown.lastIndexOf(view.cell) + 1) / density];
    const outline = { ...box, y: box.y + top - 1, height: bottom - top + 2 };
    drawing.rect(outline, "none", { stroke: THEMES.light.accent, "stroke-width": 1.5 });
  }

  const stripsLeft = drawColours(drawing, view, box, shown) - STRIP_WIDTH - 2;
  const namesCells = height / rows.count >= MIN_NAMED_ROW_HEIGHT && rows.count < rows.cells.length;
  const namesLeft = drawGroups(drawing, rows, placed, box.y, stripsLeft, namesCells);
  if (sample.tree && !view.pair && !namesCells && groupsBy(setting("group")) === sample.groups) {
    drawTree(drawing, sample.tree, placed, box.y, namesLeft);
  }
  drawing.y += height;
  return { box, shownCells: new Set(shown).size };
}

/** The change of address that opens a cell, and stays in place. @type {(cell: number, view: View) => Changes} */
export const opening = (cell, view) => ({ cell: cells.names[cell], ...showing(view.span) });

/**
 * Lines for a tooltip. The counts name their own place where that is wider than the one pointed at.
 * @type {(view: View, sources: import("explorer/layers.js").Sources, row: number, bins: BinRange, position: number) => string[]}
 */
export function describePlace(view, sources, row, bins, position) {
  if (bins[0] === bins[1]) return whyEmpty(position);
  const evidence = (view.layer.isAllelic && sources.fractions) || sources.counts;
  const stored = evidence.extent(row, ...bins);
  const isWider = stored[1] - stored[0] > bins[1] - bins[0];
  const coarse = isWider
    ? `${view.layer.isAllelic ? "Reads" : "Counts"} are those of ${sizedPlace(spanOfBins(stored))}`
    : "";
  return [
    `${sizedPlace(spanOfBins(bins))} ${bandText(position)}`,
    ...describeAll(sources, row, bins),
    coarse,
  ];
}

/**
 * A strip in the colours of a column of the cell table.
 * @type {(drawing: Drawing, view: View, heatmap: Box, shown: number[]) => number} Its left edge.
 */
function drawColours(drawing, view, heatmap, shown) {
  const column = colouring(setting("colour"));
  if (column === null) return heatmap.x;
  const colours = new Int32Array(cells.rows.length);
  for (const group of groupsBy(column)) {
    const colour = fromHex(group.colour);
    for (const cell of group.cells) colours[cell] = colour;
  }
  const box = { ...heatmap, x: heatmap.x - STRIP_WIDTH - 4, width: STRIP_WIDTH + 2 };
  drawing.raster(box, 1, shown.length, (pixels, row) => pixels.fill(colours[shown[row]]));
  drawing.zone(box, (_, y) => {
    const cell = shown[Math.floor((y - box.y) * drawing.density)];
    return {
      lines: [cells.names[cell], `${column}: ${cells.shown(column, cell) || "no value"}`],
      click: opening(cell, view),
    };
  });
  return box.x;
}

/**
 * Each group's strip, and its name or its cells' names.
 * @type {(drawing: Drawing, rows: Rows, placed: import("explorer/rows.js").PlacedBand[], y: number, x: number, namesCells: boolean) => number} The left edge of the clones' names.
 */
function drawGroups(drawing, rows, placed, y, x, namesCells) {
  let cloneNameWidth = 0;
  for (const { band, cells: members, top, bottom } of placed) {
    const height = bottom - top;
    if (!height) continue;
    // A long name of a clone leaves half of the margin to the tree.
    const name = fitted(band.name, clones.rowByName.has(band.name) ? x / 2 : x - 8);
    const width = namesCells ? 0 : textWidth(name) + 8;
    if (clones.rowByName.has(band.name)) cloneNameWidth = Math.max(cloneNameWidth, width);
    drawing.rect({ x, y: y + top, width: STRIP_WIDTH, height }, visible(band.colour, drawing.theme));
    const labels = namesCells ? members.map((cell) => fitted(cells.names[cell], x - 8)) : [name];
    const line = height / labels.length;
    for (const [place, label] of line >= 9 ? labels.entries() : []) {
      drawing.text(label, x - 4, y + top + (place + 0.5) * line, "end");
    }
    const isAlone = placed.length === 1;
    drawing.zone({ x: x - width, y: y + top, width: width + STRIP_WIDTH, height }, () => ({
      lines: [
        band.name,
        countOf(band.cells.length, "cell"),
        isAlone ? "Click for all cells" : "Click to enlarge",
      ],
      click: isAlone ? { rows: null } : rows.showing(band.first, band.first + band.cells.length),
    }));
  }
  return x - cloneNameWidth;
}
