// A clone or a cell along the genome: its evidence as dots, under its calls as a line.

import { afresh, setting } from "explorer/address.js";
import { cloneColour, visible } from "explorer/colours.js";
import { columnsOver, paintRow, widened } from "explorer/columns.js";
import { drawBorders } from "explorer/draw-axis.js";
import { drawMark } from "explorer/draw-features.js";
import { describePlace } from "explorer/draw-heatmap.js";
import { fitted, Lanes, textWidth } from "explorer/drawing.js";
import { carriersOf, privateEvents, sharedEvents, sisterAt } from "explorer/events.js";
import { masks, overlap, showing } from "explorer/genome.js";
import { cellSources, cloneSources, layers } from "explorer/layers.js";
import { countOf } from "explorer/numbers.js";
import { callSteps, copyScale, countDots, FRACTION_SCALE, fractionDots } from "explorer/profile-marks.js";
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

const GAP = 14;
const STRIP_HEIGHT = 6;
const MANY = 8; // With more profiles, each is lower.

/** The clones whose profiles are drawn. The first two are a selection's own and its sister. @param {View} view */
export function profiled({ profiles }) {
  const choice = setting("profiles");
  return choice === "none" ? [] : choice === "two" ? profiles.slice(0, 2) : profiles;
}

/** @type {(drawing: Drawing, view: View) => Profile[]} */
function profilesOf(drawing, view) {
  const { span, cell } = view;
  const columns = widened(columnsOver(span, drawing.plotWidth), span, sharedEvents, 1);
  const carriers = view.event === undefined ? [] : carriersOf(view.event);
  const sister = view.event === undefined ? undefined : sisterAt(view.event);
  const ofClones = profiled(view).map((row) => {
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
  const steps = profiles.map((profile) => callSteps(profile, view.layer.isAllelic));
  const scale = view.layer.isAllelic ? FRACTION_SCALE : copyScale(steps, dots);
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
    drawCalls(drawing, steps[place], box, yOf, scale.top);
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
  const size = dots.length > drawing.plotWidth / 3 ? 2.5 : 4;
  const strokes = dots.map(({ span, value, isCoarse }) => {
    const { x, width } = drawing.box(span, 0, 0);
    const length = isCoarse ? Math.max(Math.round(width - size - 1), 0) : 0;
    return `M${Math.round((x + (width - length) / 2) * 10) / 10} ${Math.round(yOf(value) * 10) / 10}h${length}`;
  });
  const cap = size > 3 ? "round" : "square";
  drawing.path(strokes.join(""), colour, {
    "stroke-width": size,
    "stroke-linecap": cap,
    "stroke-opacity": 0.8,
  });
}

/**
 * A call above the scale lies on its upper edge, under its number.
 * @type {(drawing: Drawing, steps: import("explorer/profile-marks.js").Step[], box: Box, yOf: (value: number) => number, top: number) => void}
 */
function drawCalls(drawing, steps, box, yOf, top) {
  const lines = steps.map(
    ({ call, left, right }) => `M${box.x + left} ${yOf(call).toFixed(1)}H${box.x + right}`,
  );
  drawing.path(lines.join(""), drawing.theme.ink, { "stroke-width": 1 });
  const lanes = new Lanes(1);
  const beyond = steps.filter(({ call }) => call > top).sort((one, other) => other.call - one.call);
  for (const { call, left, right } of beyond) {
    const [middle, half] = [box.x + (left + right) / 2, textWidth(`${call}`) / 2];
    if (lanes.claim(middle - half, middle + half) < 0) continue;
    drawing.text(`${call}`, middle, box.y - 7, "middle", { "font-size": 9 });
  }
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
