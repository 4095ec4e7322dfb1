// The cards beside the figure: the selection or else the sample, and the events in view.

import { link } from "explorer/address.js";
import { cellCard } from "explorer/card-cell.js";
import { cloneCard, pairCard } from "explorer/card-clones.js";
import { card, eventList, facts, folded } from "explorer/card-parts.js";
import { eventCard, geneCard } from "explorer/card-place.js";
import { element, paragraph, remark } from "explorer/dom.js";
import { sharedEvents, within } from "explorer/events.js";
import { binSize, placeText, sizeOf, wholeGenome } from "explorer/genome.js";
import { countOf, lengthText } from "explorer/numbers.js";
import { cells, clones, events, NO_CALLS } from "explorer/tables.js";
import { sample } from "explorer/unpacking.js";

const HELP = {
  Zoom: "Drag along the axis, pinch, or Ctrl + wheel. Keys: + and −, and 0 for everything.",
  Move: "Drag the picture. Keys: ← and →.",
  Cells:
    "Click a row to open its cell, or a group's name to enlarge it. Keys: ↑ and ↓, and ] and [ for the rows' size.",
  Share: "The address holds the view. Send it with the file.",
};

const setAside = Map.groupBy(cells.rows, (cell) => cells.text("qc_reason", cell));

function sampleCard() {
  const fates = [...setAside].map(([reason, members]) => [
    reason ? reason[0].toUpperCase() + reason.slice(1) : "Passed QC",
    link(
      { table: "cells", "is.qc_reason": reason || "(empty)" },
      countOf(members.length, reason.endsWith(" control") ? "well" : "cell"),
    ),
  ]);
  const { status, reason } = sample.verdict;
  const inClones = clones.rows.reduce((sum, clone) => sum + clones.number("cells", clone), 0);
  return card(
    `Sample of ${countOf(sample.cellCount, "cell")}`,
    status !== "pass" && element("p", { className: status }, reason),
    !sample.calls && element("p", { className: "warn" }, NO_CALLS),
    facts({
      ...Object.fromEntries(
        fates.toSorted(([one], [other]) => Number(other === "Passed QC") - Number(one === "Passed QC")),
      ),
      Clones:
        sample.calls &&
        link({ table: "clones" }, `${clones.rows.length}, which hold ${countOf(inClones, "cell")}`),
      Bins: [lengthText(binSize), sample.genome.assembly].filter(Boolean).join(" on "),
    }),
    sample.decisions.length > 0 &&
      folded("Curated by a person", ...sample.decisions.map((one) => paragraph(one))),
  );
}

/** @param {Span} span */
function placeCard(span) {
  const isWhole = sizeOf(span) === sizeOf(wholeGenome);
  const shared = within(sharedEvents, span);
  const single = within(events.rows, span).length - shared.length;
  const find = isWhole ? null : placeText(span);
  return card(
    "In view",
    remark(`${find ?? "The whole genome"} (${lengthText(sizeOf(span))})`),
    eventList(shared, { find, "is.cell": "(empty)" }),
    sample.calls && !shared.length && remark("No clone has an event here."),
    single > 0 &&
      paragraph(
        link(
          { table: "events", find, "is.cell": "(not empty)" },
          `${countOf(single, "event")} of single cells`,
        ),
      ),
  );
}

const help = folded("How to move around", facts(HELP), remark(`Made by karyoflow ${sample.version}.`));
help.className = "screen-only";

/** @param {import("explorer/view.js").View} view */
export function cardsOf(view) {
  const { cell, event, gene, clone, pair } = view;
  const selection = [
    event !== undefined && eventCard(event, view),
    gene !== undefined && geneCard(gene, view),
    cell !== undefined && cellCard(cell, view),
    pair ? pairCard(pair) : clone !== undefined && cloneCard(clone, view),
  ];
  return [...selection, !selection.some(Boolean) && sampleCard(), !pair && placeCard(view.span), help];
}
