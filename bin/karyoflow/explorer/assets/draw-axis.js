// Chromosomes, coordinates and cytobands.

import { BLANK, blend, fromHex, inkOn, toHex } from "explorer/colours.js";
import { textWidth } from "explorer/drawing.js";
import {
  bands,
  contigAt,
  contigs,
  masks,
  overlap,
  placeText,
  showing,
  sizeOf,
  spanOn,
} from "explorer/genome.js";
import { lengthText, roundStep } from "explorer/numbers.js";

/** @typedef {import("explorer/drawing.js").Drawing} Drawing */

export const AXIS_HEIGHT = 20;
const BAND_HEIGHT = 13;
const TICK_SPACING = 90;
const STAINS = [BLANK, fromHex("#4a4f59")];

/** @param {Drawing} drawing */
export function drawAxis(drawing) {
  const inView = contigs.filter((contig) => overlap(contig, drawing.span));
  if (inView.length === 1) drawCoordinates(drawing, inView[0]);
  else drawContigNames(drawing, inView);
  drawing.zone(drawing.box(drawing.span, drawing.y, AXIS_HEIGHT), (x) => {
    const contig = contigAt(drawing.position(x));
    return {
      lines: [contig.name, "Click for the whole chromosome, or drag to zoom"],
      click: showing(contig),
    };
  });
  drawing.y += AXIS_HEIGHT;
}

/** @type {(drawing: Drawing, inView: typeof contigs) => void} */
function drawContigNames(drawing, inView) {
  drawing.caption("Chromosome", drawing.y + 10);
  let free = 0;
  for (const contig of inView) {
    const { x, width } = drawing.box(contig, 0, 0);
    const half = textWidth(contig.label) / 2;
    if (x + width / 2 - half < free) continue;
    drawing.text(contig.label, x + width / 2, drawing.y + 10, "middle");
    free = x + width / 2 + half + 3;
  }
}

/** @type {(drawing: Drawing, contig: (typeof contigs)[number]) => void} */
function drawCoordinates(drawing, contig) {
  const { span, y } = drawing;
  const step = roundStep((sizeOf(span) * TICK_SPACING) / drawing.plotWidth);
  const before = span.from - contig.from + contig.start - 1;
  drawing.text(`${contig.name} (Mb)`, drawing.left - 16, y + 8, "end", { "font-weight": "bold" });
  for (let tick = Math.ceil(before / step) * step; tick <= before + sizeOf(span); tick += step) {
    const x = drawing.x(spanOn(contig, tick, tick).to);
    const label = (tick / 1e6).toFixed(Math.max(6 - Math.floor(Math.log10(step)), 0));
    drawing.path(`M${x} ${y + 15}v5`, drawing.theme.muted);
    drawing.text(label, Math.min(x, drawing.width - textWidth(label) / 2), y + 8, "middle");
  }
}

/** @param {Drawing} drawing */
export function drawBands(drawing) {
  if (!bands.length) return;
  const { span, y } = drawing;
  const inView = bands.filter((band) => overlap(band, span));
  const stain = (/** @type {number} */ darkness) => blend(STAINS, darkness);
  for (const [darkness, alike] of Map.groupBy(inView, (band) => band.darkness)) {
    const boxes = alike.map((band) => drawing.box(band, y, BAND_HEIGHT));
    const outline = boxes.map(({ x, width }) => `M${x} ${y}h${width}v${BAND_HEIGHT}h${-width}z`).join("");
    drawing.path(outline, "none", { fill: toHex(stain(darkness)) });
  }
  for (const band of inView) {
    const { x, width } = drawing.box(band, y, BAND_HEIGHT);
    if (width < 20 || width < textWidth(band.name) + 4) continue;
    drawing.text(band.name, x + width / 2, y + BAND_HEIGHT / 2, "middle", {
      fill: inkOn(stain(band.darkness)),
    });
  }
  const strip = drawing.box(span, y, BAND_HEIGHT);
  drawing.rect(strip, "none", { stroke: drawing.theme.line });
  drawing.caption("Bands", y + BAND_HEIGHT / 2);
  drawing.zone(strip, (x) => {
    const band = inView.find(({ to }) => drawing.position(x) < to);
    return band ? { lines: [band.contig.label + band.name, placeText(band)], click: showing(band) } : null;
  });
  drawing.y += BAND_HEIGHT + 3;
}

/** Lines between the contigs. @type {(drawing: Drawing, box: Box, colour: string) => void} */
export function drawBorders(drawing, { y, height }, colour) {
  const inside = contigs.filter(({ from }) => drawing.span.from < from && from < drawing.span.to);
  drawing.path(inside.map(({ from }) => `M${drawing.x(from)} ${y}v${height}`).join(""), colour, {
    "stroke-width": 0.6,
  });
}

/** Lines for a tooltip, where there is no bin. @param {number} position */
export function whyEmpty(position) {
  const mask = masks.find(({ from, to }) => from <= position && position < to);
  return mask ? [`Masked: ${mask.reason}`, sizedPlace(mask)] : ["The input has no bin here"];
}

/** @param {Span} span */
export const sizedPlace = (span) => `${placeText(span)} (${lengthText(sizeOf(span))})`;
