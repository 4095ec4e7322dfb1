// A clone or a cell along the genome: its evidence as dots, under its calls as a line.

import { afresh } from "explorer/address.js";
import { cloneColour, visible } from "explorer/colours.js";
import { columnsOver, paintRow, widened } from "explorer/columns.js";
import { drawBorders } from "explorer/draw-axis.js";
import { drawMark } from "explorer/draw-features.js";
import { describePlace } from "explorer/draw-heatmap.js";
import { fitted } from "explorer/drawing.js";
import { carriersOf, privateEvents, sharedEvents } from "explorer/events.js";
import { binsIn, masks, overlap, showing } from "explorer/genome.js";
import { cellSources, cloneSources, layers } from "explorer/layers.js";
import { sisterOf } from "explorer/lineage.js";
import { countOf } from "explorer/numbers.js";
import { callOutline, copyScale, countDots, FRACTION_SCALE, fractionDots } from "explorer/profile-marks.js";
import { cells, clones, standing } from "explorer/tables.js";

/** @typedef {import("explorer/drawing.js").Drawing} Drawing */
/** @typedef {import("explorer/view.js").View} View */
/**
 * @typedef {object} Profile
 * @property {import("explorer/layers.js").Sources} sources
 * @property {number} row
 * @property {string[]} labels
 * @property {string} colour
 * @property {import("explorer/columns.js").Columns} columns
 * @property {Changes} click
 */

const GAP = 12;
const STRIP_HEIGHT = 6;
const MANY = 8; // With more profiles, each is lower.

/** @type {(drawing: Drawing, view: View) => Profile[]} */
function profilesOf(drawing, view) {
  const { span, cell } = view;
  const columns = widened(columnsOver(span, drawing.plotWidth), span, sharedEvents, 1);
  const carriers = view.event === undefined ? [] : carriersOf(view.event);
  const sister = carriers.length ? sisterOf(carriers) : undefined;
  const ofClones = view.profiles.map((row) => {
    const name = clones.names[row];
    const role = carriers.includes(row) ? "has the event" : row === sister ? "sister clone" : "";
    const labels = [`Clone ${name}`, countOf(clones.number("cells", row), "cell"), role];
    const click = afresh({ clone: name, ...showing(span) });
    return { sources: cloneSources, row, labels, colour: cloneColour(name), columns, click };
  });
  if (cell === undefined) return ofClones;
  const ofCell = {
    sources: cellSources,
    row: cell,
    labels: [
      cells.names[cell],
      cells.text("qc_reason", cell) || (cells.value("clone", cell) ? standing(cell) : ""),
    ],
    colour: drawing.theme.accent,
    columns: widened(columns, span, privateEvents(cell), 1),
    click: afresh({ cell: cells.names[cell] }),
  };
  return [ofCell, ...ofClones];
}

/** All profiles have one scale. @type {(drawing: Drawing, view: View) => void} */
export function drawProfiles(drawing, view) {
  const profiles = profilesOf(drawing, view);
  const dots = profiles.map(view.layer.isAllelic ? fractionDots : countDots);
  const calls = profiles.flatMap(
    ({ sources, row }) => sources.copies?.distinct(row, binsIn(view.span)) ?? [],
  );
  const scale = view.layer.isAllelic ? FRACTION_SCALE : copyScale(calls, dots);
  const height = profiles.length > MANY ? 62 : profiles.length > 2 ? 78 : 110;
  const wideMasks = masks.filter((mask) => overlap(mask, view.span) && drawing.box(mask, 0, 0).width >= 2);

  for (const [place, profile] of profiles.entries()) {
    const box = drawing.box(view.span, drawing.y + GAP, height);
    const yOf = (/** @type {number} */ value) => box.y + height * (1 - scale.height(value));
    const hidden = wideMasks.map((mask) => drawing.box(mask, box.y, height));
    drawing.path(
      hidden.map(({ x, y, width }) => `M${x} ${y}h${width}v${height}h${-width}z`).join(""),
      "none",
      {
        fill: drawing.theme.line,
        "fill-opacity": 0.4,
      },
    );
    drawGrid(drawing, box, scale.ticks, yOf);
    drawMark(drawing, view, box, drawing.theme.muted);
    drawDots(drawing, dots[place], yOf, visible(profile.colour, drawing.theme));
    drawing.path(callOutline(profile, view.layer.isAllelic, box.x, yOf), drawing.theme.ink, {
      "stroke-width": 1.4,
    });
    drawLabels(drawing, profile, box);
    drawing.zone(box, (x) => {
      const column = Math.floor(x - box.x);
      const { sources, row, columns } = profile;
      const lines = describePlace(
        view,
        sources,
        row,
        [columns.first[column], columns.stop[column]],
        drawing.position(x),
      );
      return { lines: [profile.labels[0], ...lines] };
    });
    drawing.y = box.y + height;
    drawAlleleStrip(drawing, profile);
  }
}

/** @type {(drawing: Drawing, box: Box, ticks: number[], yOf: (value: number) => number) => void} */
function drawGrid(drawing, box, ticks, yOf) {
  const { line, muted } = drawing.theme;
  let free = Number.POSITIVE_INFINITY;
  for (const tick of ticks) {
    const y = yOf(tick);
    if (y > free) continue;
    free = y - 10;
    drawing.path(`M${box.x} ${y}h${box.width}`, line, { "stroke-width": 0.6 });
    drawing.text(`${tick}`, box.x - 4, y, "end", { fill: muted, "font-size": 9 });
  }
  drawBorders(drawing, box, line);
}

/**
 * A value that is stored for a window wider than a dot is drawn as a bar across it.
 * @type {(drawing: Drawing, dots: import("explorer/profile-marks.js").Dot[], yOf: (value: number) => number, colour: string) => void}
 */
function drawDots(drawing, dots, yOf, colour) {
  const size = dots.length > drawing.plotWidth / 3 ? 2 : 3.5;
  const strokes = dots.map(({ span, value, isCoarse }) => {
    const { x, width } = drawing.box(span, 0, 0);
    const length = isCoarse ? Math.max(Math.round(width - size - 1), 0) : 0;
    return `M${Math.round((x + (width - length) / 2) * 10) / 10} ${Math.round(yOf(value) * 10) / 10}h${length}`;
  });
  const cap = size > 2 ? "round" : "square";
  drawing.path(strokes.join(""), colour, {
    "stroke-width": size,
    "stroke-linecap": cap,
    "stroke-opacity": 0.7,
  });
}

/** @type {(drawing: Drawing, profile: Profile, box: Box) => void} */
function drawLabels(drawing, { labels, colour, click }, box) {
  const width = box.x - 28;
  drawing.rect({ x: 2, y: box.y, width: 3, height: box.height }, visible(colour, drawing.theme));
  for (const [line, label] of labels.filter(Boolean).entries()) {
    /** @type {import("explorer/drawing.js").Attributes} */
    const style = line ? { fill: drawing.theme.muted } : { "font-weight": "bold" };
    drawing.text(fitted(label, width - 12), 10, box.y + 8 + 14 * line, "start", style);
  }
  drawing.zone({ ...box, x: 0, width }, () => ({ lines: labels, click }));
}

/** @type {(drawing: Drawing, profile: Profile) => void} */
function drawAlleleStrip(drawing, { sources, row, columns }) {
  const layer = layers.get("alleles");
  const source = layer?.source(sources);
  if (!layer || !source) return;
  const box = drawing.box(drawing.span, drawing.y + 3, STRIP_HEIGHT);
  drawing.raster(box, box.width, 1, (pixels) => paintRow(pixels, columns, source, row, layer.colour));
  drawing.zone(box, (x) => {
    const [first, stop] = [columns.first[Math.floor(x - box.x)], columns.stop[Math.floor(x - box.x)]];
    return first < stop ? { lines: [layer.describe(sources, row, first, stop)] } : null;
  });
  drawing.y += STRIP_HEIGHT + 3;
}
