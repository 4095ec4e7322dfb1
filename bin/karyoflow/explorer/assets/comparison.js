// What sets two clones apart.

import { copyColour, toHex } from "explorer/colours.js";
import { columnsOver, paintRow, widened } from "explorer/columns.js";
import { drawKey } from "explorer/draw-legend.js";
import { carriersOf, sharedEvents } from "explorer/events.js";
import { cloneSources } from "explorer/layers.js";
import { clones, genes } from "explorer/tables.js";

const STRIP_HEIGHT = 14;

/** The events that a clone has and another lacks. @type {(clone: number, other: number) => number[]} */
export const eventsApart = (clone, other) =>
  sharedEvents.filter((event) => carriersOf(event).includes(clone) && !carriersOf(event).includes(other));

/** The clones' events that a view lists: in a comparison, only those that set the two apart. @param {number[] | null} pair */
export const listedEvents = (pair) =>
  pair ? [...eventsApart(pair[0], pair[1]), ...eventsApart(pair[1], pair[0])] : sharedEvents;

/** The genes with different total or minor copy numbers. @param {number[]} pair */
export function genesApart(pair) {
  const [one, other] = pair.map((clone) => clones.names[clone]);
  /** @type {(figure: string, gene: number) => boolean} */
  const differs = (figure, gene) =>
    Math.abs(genes.number(`${figure}_${one}`, gene) - genes.number(`${figure}_${other}`, gene)) > 0;
  return genes.rows.filter((gene) => differs("clone", gene) || differs("minor", gene));
}

/** A strip that says where the calls differ. @type {(drawing: import("explorer/drawing.js").Drawing, pair: number[]) => void} */
export function drawDifference(drawing, [one, other]) {
  const { copies, haplotypeA } = cloneSources;
  if (!copies) return;
  const [first, second] = [clones.names[one], clones.names[other]];
  const outcomes = [
    { name: `more in ${second}`, colour: copyColour(0) },
    { name: "equal", colour: copyColour(2) },
    { name: `more in ${first}`, colour: copyColour(5) },
    ...(haplotypeA ? [{ name: "equal, with other haplotypes", colour: copyColour(12) }] : []),
  ];
  /** @type {Source} */
  const outcome = {
    value(_, ...bins) {
      const more = Math.sign(copies.value(one, ...bins) - copies.value(other, ...bins));
      const shift = haplotypeA ? haplotypeA.value(one, ...bins) - haplotypeA.value(other, ...bins) : 0;
      return more === 0 && Math.abs(shift) > 0 ? 3 : more + 1;
    },
    extent: (_, ...bins) => bins,
  };
  const { span } = drawing;
  const box = drawing.box(span, drawing.y + 10, STRIP_HEIGHT);
  const columns = widened(columnsOver(span, box.width), span, sharedEvents, 1);
  const colourOf = (/** @type {number} */ value) => outcomes[value]?.colour ?? copyColour(Number.NaN);
  drawing.raster(box, box.width, 1, (pixels) => paintRow(pixels, columns, outcome, 0, colourOf));
  drawing.caption(`${first} against ${second}`, box.y + STRIP_HEIGHT / 2);
  drawing.y = box.y + STRIP_HEIGHT;
  drawKey(
    drawing,
    "Copies",
    outcomes.map(({ name, colour }) => ({ name, colour: toHex(colour) })),
  );
}
