// The keys to the colours, and the notes that say how to read the figure.

import { setting } from "explorer/address.js";
import { BLANK, toHex } from "explorer/colours.js";
import { MIN_EVENT_WIDTH } from "explorer/columns.js";
import { fitted, textWidth } from "explorer/drawing.js";
import { binSize, binsIn, sizeOf } from "explorer/genome.js";
import { colouring, groupsBy } from "explorer/grouping.js";
import { cellSources, layers } from "explorer/layers.js";
import { lengthText, numberText } from "explorer/numbers.js";
import { READS_PER_DOT } from "explorer/profile-marks.js";

/** @typedef {import("explorer/drawing.js").Drawing} Drawing */
/** @typedef {import("explorer/view.js").View} View */

const LINE_HEIGHT = 15;
const MAX_KEYS = 24;

/** @type {(drawing: Drawing, title: string, keys: {name: string, colour: string}[]) => void} */
export function drawKey(drawing, title, keys) {
  drawing.caption(title, drawing.y + 12);
  let x = drawing.left;
  for (const { name, colour } of keys) {
    const label = fitted(name, drawing.plotWidth - 24);
    const width = textWidth(label) + 22;
    if (x + width > drawing.width) [x, drawing.y] = [drawing.left, drawing.y + LINE_HEIGHT];
    drawing.rect({ x, y: drawing.y + 7, width: 10, height: 10 }, colour, {
      stroke: drawing.theme.muted,
      "stroke-width": 0.4,
    });
    drawing.text(label, x + 13, drawing.y + 12);
    x += width;
  }
  drawing.y += LINE_HEIGHT + 2;
}

/** @type {(drawing: Drawing, view: View) => void} */
export function drawLegend(drawing, view) {
  for (const layer of new Set([view.layer, layers.get("alleles") ?? view.layer])) {
    const keys = layer.key.map(([value, name]) => ({ name, colour: toHex(layer.colour(value)) }));
    drawKey(drawing, layer.title, [...keys, { name: "masked or none", colour: toHex(BLANK) }]);
  }
  const column = colouring(setting("colour"));
  if (column === null) return;
  const groups = groupsBy(column);
  const rest =
    groups.length > MAX_KEYS ? [{ name: `and ${groups.length - MAX_KEYS} more`, colour: "none" }] : [];
  drawKey(drawing, column, [...groups.slice(0, MAX_KEYS), ...rest]);
}

/** Sentences, wrapped to the width of the data. @type {(drawing: Drawing, sentences: (string | false)[]) => void} */
export function drawNote(drawing, sentences) {
  const words = sentences.filter(Boolean).join(" ").split(" ").filter(Boolean);
  drawing.y += 3;
  while (words.length) {
    let line = words.shift() ?? "";
    while (words.length && textWidth(`${line} ${words[0]}`) <= drawing.plotWidth) line += ` ${words.shift()}`;
    drawing.text(line, drawing.left, drawing.y + 8, "start", { fill: drawing.theme.muted });
    drawing.y += LINE_HEIGHT;
  }
}

/** What the figure leaves out, or shows other than to scale. @type {(drawing: Drawing, view: View, rows: import("explorer/rows.js").Rows, shown: number) => (string | false)[]} */
export function caveats(drawing, view, rows, shown) {
  const isWidened =
    (sizeOf(view.span) / drawing.plotWidth) * MIN_EVENT_WIDTH > binSize && layers.has("calls");
  const showsEvidence = view.cell !== undefined || view.show === "counts" || view.show === "fractions";
  const [first, stop] = binsIn(view.span);
  const grouping = !view.pair && groupsBy(setting("group")) !== groupsBy(null) && setting("group");
  return [
    Boolean(grouping) && `The rows are grouped by ${grouping}.`,
    first === stop && "Every bin here is masked. Point at it for the reason.",
    rows.count < rows.cells.length &&
      `Cells ${numberText(rows.first + 1)} to ${numberText(rows.stop)} of ${numberText(rows.cells.length)}.`,
    shown < rows.count &&
      `The rows show ${numberText(shown)} of ${numberText(rows.count)} cells, evenly spaced.`,
    isWidened && "Narrow amplicons and deletions are widened to stay visible.",
    showsEvidence && first < stop && coarseness(view, first, stop),
  ];
}

/** @type {(view: View, first: number, stop: number) => string | false} */
function coarseness(view, first, stop) {
  const { edges, ofBin } = ((view.layer.isAllelic && cellSources.fractions) || cellSources.counts).windows;
  let widest = 1;
  for (let window = ofBin[first]; window <= ofBin[stop - 1]; window++) {
    widest = Math.max(widest, edges[window + 1] - edges[window]);
  }
  const windows = `in windows of up to ${lengthText(widest * binSize)} here`;
  if (widest === 1) return false;
  return view.layer.isAllelic
    ? `Single cells' allele reads are ${windows}.`
    : `Single cells' counts are coarser away from events: ${windows}.`;
}

/** @type {(drawing: Drawing, view: View) => string[]} */
export function profileNotes(drawing, view) {
  if (view.layer.isAllelic) {
    return [
      `Dots are the share of haplotype A in some ${READS_PER_DOT} reads or more, and lines are the calls.`,
    ];
  }
  const step = sizeOf(view.span) / drawing.plotWidth;
  const perDot =
    step <= binSize
      ? `one bin of ${lengthText(binSize)}`
      : `about ${lengthText(step)}; zoom in for single bins`;
  return [
    "Dots are counts in copies, corrected for depth, GC and mappability only.",
    ...(view.profiles.length ? [`Lines are the calls. A clone's dot pools its cells over ${perDot}.`] : []),
  ];
}
