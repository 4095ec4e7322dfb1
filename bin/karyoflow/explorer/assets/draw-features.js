// Genes and events, above the heatmap. Their tracks keep their height, so nothing jumps during a zoom.

import { afresh } from "explorer/address.js";
import { kindColour, visible } from "explorer/colours.js";
import { MIN_EVENT_WIDTH } from "explorer/columns.js";
import { sizedPlace } from "explorer/draw-axis.js";
import { Lanes, textWidth } from "explorer/drawing.js";
import { carrierText, eventTitle, privateEvents, sharedEvents, within } from "explorer/events.js";
import { overlap, sizeOf } from "explorer/genome.js";
import { clamp } from "explorer/numbers.js";
import { events, genes } from "explorer/tables.js";

/** @typedef {import("explorer/drawing.js").Drawing} Drawing */
/** @typedef {import("explorer/view.js").View} View */

const GENE_LANES = 2;
const GENE_HEIGHT = 18;
const MAX_GENES_TRIED = 400; // The lanes are full long before.
const EVENT_LANES = 4;
const EVENT_HEIGHT = 8;

const driversOfFocal = sharedEvents.flatMap((event) =>
  events.value("focal", event) ? events.list("drivers", event) : [],
);

/** The drivers of focal events get room first, then other cancer genes, then genes in focal events. @param {number} gene */
function geneRank(gene) {
  const place = driversOfFocal.indexOf(genes.names[gene]);
  if (place >= 0) return place - driversOfFocal.length;
  return (genes.value("role", gene) ? 0 : 2) + (genes.value("focal_events", gene) ? 0 : 1);
}

const geneRanks = genes.rows.map(geneRank);
const rankedGenes = genes.rows.toSorted((one, other) => geneRanks[one] - geneRanks[other]);

/** @type {(drawing: Drawing, view: View) => void} */
export function drawGenes(drawing, view) {
  if (!genes.rows.length) return;
  const chosen = view.gene === undefined ? [] : [view.gene];
  const inView = [...chosen, ...rankedGenes.filter((gene) => gene !== view.gene)].filter((gene) =>
    overlap(genes.spans[gene], view.span),
  );
  const lanes = new Lanes(GENE_LANES);
  let drawn = 0;
  for (const gene of inView.slice(0, MAX_GENES_TRIED)) {
    const name = genes.names[gene];
    const body = drawing.box(genes.spans[gene], 0, 3, 2);
    const half = textWidth(name) / 2 + 5;
    const middle = clamp(body.x + body.width / 2, drawing.left + half - 5, drawing.width - half);
    const [left, right] = [Math.min(body.x, middle - half), Math.max(body.x + body.width, middle + half)];
    const lane = lanes.claim(left, right);
    if (lane < 0) continue;
    const y = drawing.y + lane * GENE_HEIGHT;
    const { accent, ink, muted } = drawing.theme;
    const fill =
      gene === view.gene ? accent : geneRanks[gene] < 0 || genes.value("focal_events", gene) ? ink : muted;
    drawing.text(name, middle, y + 6, "middle", { fill, "font-style": "italic" });
    drawing.rect({ ...body, y: y + 13 }, fill);
    drawing.zone({ x: left, y, width: right - left, height: GENE_HEIGHT }, () => ({
      lines: [name, sizedPlace(genes.spans[gene]), genes.text("role", gene)],
      click: afresh({ gene: name }),
    }));
    drawn++;
  }
  drawing.caption(tally("Genes", drawn, inView.length), drawing.y + GENE_HEIGHT / 2);
  drawing.y += GENE_LANES * GENE_HEIGHT + 2;
}

/** @type {(noun: string, drawn: number, all: number) => string} */
const tally = (noun, drawn, all) =>
  drawn < all ? `${noun} (${drawn} of ${all})` : all ? noun : `${noun} (none here)`;

/** The clones' events, and those of the chosen cell. @type {(drawing: Drawing, view: View, shown: number[]) => void} */
export function drawEvents(drawing, view, shown) {
  if (!events.rows.length) return;
  const own = view.cell === undefined ? [] : privateEvents(view.cell);
  const inView = within(
    [...new Set([...(view.event === undefined ? [] : [view.event]), ...own, ...shown])],
    view.span,
  );
  const lanes = new Lanes(EVENT_LANES);
  let drawn = 0;
  for (const event of inView) {
    const box = drawing.box(events.spans[event], 0, EVENT_HEIGHT - 2, MIN_EVENT_WIDTH);
    const lane = lanes.claim(box.x, box.x + box.width + 1);
    if (lane < 0) continue;
    const y = drawing.y + lane * EVENT_HEIGHT;
    const colour = visible(kindColour(events.text("kind", event)), drawing.theme);
    drawing.rect({ ...box, y }, colour, event === view.event ? { stroke: drawing.theme.ink } : {});
    drawing.zone({ x: box.x - 2, y: y - 1, width: box.width + 4, height: EVENT_HEIGHT }, () => ({
      lines: [
        `${events.names[event]}: ${eventTitle(event)}`,
        sizedPlace(events.spans[event]),
        `In ${carrierText(event)}`,
      ],
      click: afresh({ event: events.names[event] }),
    }));
    drawn++;
  }
  drawing.caption(tally("Events", drawn, inView.length), drawing.y + EVENT_HEIGHT / 2);
  drawing.y += EVENT_LANES * EVENT_HEIGHT + 3;
}

/** Dashed lines at the ends of the chosen event or gene. @type {(drawing: Drawing, view: View, box: Box, colour: string) => void} */
export function drawMark(drawing, { mark, span }, { y, height }, colour) {
  if (!mark || sizeOf(mark) >= sizeOf(span)) return;
  const { x, width } = drawing.box(mark, y, height, 2 * MIN_EVENT_WIDTH);
  drawing.path(`M${x} ${y}v${height}M${x + width} ${y}v${height}`, colour, {
    "stroke-dasharray": "3 3",
    "stroke-width": 0.8,
  });
}
