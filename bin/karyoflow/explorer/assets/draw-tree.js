// The clone tree, beside the bands of the heatmap. A branch is as long as it has events, unless it is marked //.

import { afresh } from "explorer/address.js";
import { copyColour, toHex } from "explorer/colours.js";
import { countOf } from "explorer/numbers.js";

const MARGIN = 6;
const MIN_LABELLED_LENGTH = 14;

/** @type {(clade: Clade) => number} */
const depthOf = (clade) => clade.length + Math.max(0, ...clade.children.map(depthOf));

/**
 * @param {import("explorer/drawing.js").Drawing} drawing
 * @param {Clade} root
 * @param {import("explorer/rows.js").PlacedBand[]} placed
 * @param {number} y The top of the heatmap.
 * @param {number} right Where the names of the clones begin.
 */
export function drawTree(drawing, root, placed, y, right) {
  const { ink, muted, paper } = drawing.theme;
  const middles = new Map(placed.map(({ band, top, bottom }) => [band.name, y + (top + bottom) / 2]));
  const scale = (right - 2 * MARGIN) / Math.max(depthOf(root), 1);

  /** Draws a clade from its parent's place. @type {(clade: Clade, left: number) => number | undefined} Its height, if it is in view. */
  function draw(clade, left) {
    const x = left + clade.length * scale;
    const ends = clade.children.map((child) => draw(child, x)).filter((end) => end !== undefined);
    const middle = ends.length ? (ends[0] + ends[ends.length - 1]) / 2 : middles.get(clade.name);
    if (middle === undefined) return undefined;
    if (ends.length) drawing.path(`M${x} ${ends[0]}V${ends[ends.length - 1]}`, ink);
    else drawing.path(`M${x} ${middle}H${right}`, muted, { "stroke-dasharray": "1 3" });
    if (clade !== root) drawBranch(clade, left, x, middle);
    return middle;
  }

  /** @type {(clade: Clade, left: number, x: number, middle: number) => void} */
  function drawBranch(clade, left, x, middle) {
    drawing.path(`M${left} ${middle}H${x}`, ink);
    const isShortened = clade.length < clade.events;
    if (isShortened) drawing.path(`M${left + 6} ${middle + 4}l2 -8m3 0l-2 8`, ink);
    if (isShortened || x - left >= MIN_LABELLED_LENGTH) {
      drawing.text(
        `${clade.events}`,
        (left + x) / 2,
        middle - (clade.doubled || isShortened ? 10 : 7),
        "middle",
        {
          fill: muted,
          "font-size": 9,
        },
      );
    }
    if (clade.doubled)
      drawing.path(`M${(left + x) / 2} ${middle - 4}l4 4l-4 4l-4 -4z`, paper, { fill: toHex(copyColour(5)) });
    drawing.zone({ x: left - 2, y: middle - 6, width: x - left + 4, height: 12 }, () => ({
      lines: [
        `Branch to ${clade.name}`,
        countOf(clade.events, "event"),
        clade.doubled ? "The genome doubled here" : "",
      ],
      click: afresh({ table: "events", "is.branch": clade.name }),
    }));
  }

  const middle = draw(root, MARGIN);
  if (middle === undefined) return;
  drawing.add("circle", { cx: MARGIN, cy: middle, r: 3, fill: paper, stroke: ink });
  drawing.zone({ x: 0, y: middle - 5, width: MARGIN + 4, height: 10 }, () => ({
    lines: ["The normal genome"],
  }));
}
