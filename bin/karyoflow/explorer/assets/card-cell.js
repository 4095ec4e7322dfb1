// The card of a cell: whether it passed, why not, and its figures beside their limits.

import { card, closer, eventList, everyField, facts, grid, subheading } from "explorer/card-parts.js";
import { element, remark } from "explorer/dom.js";
import { ownerOf, privateEvents } from "explorer/events.js";
import { fieldContent } from "explorer/fields.js";
import { numberText } from "explorer/numbers.js";
import { cells, standing } from "explorer/tables.js";
import { sample } from "explorer/unpacking.js";

const REASONS = new Map([
  ["too few fragments", "It has fewer fragments than its batch's minimum, so it has no calls."],
  [
    "uneven coverage",
    "Its coverage varies more than counting explains, as after degraded DNA or a poor amplification.",
  ],
  [
    "replicating",
    "Its counts follow replication timing: it was in S phase. It does not shape a clone's calls.",
  ],
  ["doublet", "A mixture of two clones explains it better than one does. It does not shape a clone's calls."],
]);

/** Each with the column of its limit in the cell's batch, if there is one. */
const FIGURES = [
  { column: "fragments", label: "Fragments", bound: "≥", limit: "min_fragments" },
  { column: "roughness", label: "Roughness", bound: "≤", limit: "max_roughness" },
  { column: "mapd", label: "MAPD", bound: "≤", limit: "" },
  { column: "s_phase_score", label: "S-phase score", bound: "≤", limit: "" },
  { column: "doublet_score", label: "Doublet score", bound: "≤", limit: "" },
];

const medians = FIGURES.map(({ column }) => {
  const known = cells.rows.filter((cell) => cells.value(column, cell) !== null);
  return Float64Array.from(known, (cell) => cells.number(column, cell)).sort()[known.length >> 1];
});

/** @param {number} cell */
function quality(cell) {
  const rows = FIGURES.flatMap(({ column, label, bound, limit }, place) => {
    if (cells.value(column, cell) === null) return [];
    const threshold = Number(cells.value(limit, cell) ?? sample.thresholds[column]);
    const excess = (cells.number(column, cell) - threshold) * (bound === "≤" ? 1 : -1);
    const own = element("span", { className: excess > 0 ? "fail" : "" }, cells.shown(column, cell));
    return [
      [
        label,
        own,
        Number.isFinite(threshold) && `${bound}\u00a0${numberText(threshold)}`,
        numberText(medians[place]),
      ],
    ];
  });
  return grid(["", "Cell", "Limit", "Median"], rows);
}

/** A value, and its probability if the result has one. @type {(value: Content, column: string, cell: number) => Content} */
function withConfidence(value, column, cell) {
  const confidence = cells.shown(column, cell);
  return value && element("span", {}, value, confidence && ` (confidence ${confidence})`);
}

/** @type {(cell: number, view: import("explorer/view.js").View) => HTMLElement} */
export function cellCard(cell, view) {
  const reason = cells.text("qc_reason", cell);
  const outcome = reason ? `Set aside: ${reason}` : cells.value("clone", cell) ? "Passed QC" : standing(cell);
  const own = privateEvents(cell);
  const belongsToEvent = view.event !== undefined && ownerOf(view.event) === cell;
  return card(
    `Cell ${cells.names[cell]}`,
    !belongsToEvent && closer("cell", view.span),
    element("p", { className: reason && "warn" }, `${outcome}. ${REASONS.get(reason) ?? ""}`),
    facts({
      Clone: withConfidence(fieldContent(cells, "clone", cell), "clone_confidence", cell),
      Ploidy: withConfidence(cells.shown("ploidy", cell), "ploidy_confidence", cell),
      Library: cells.shown("library", cell),
      Well: cells.shown("well", cell),
      "Share with LOH": cells.shown("loh_fraction", cell),
    }),
    quality(cell),
    !cells.value("ploidy", cell) &&
      remark(
        `Its ploidy was not measured. Its counts are scaled to ${numberText(sample.ploidy[cell])} copies.`,
      ),
    own.length > 0 && subheading("Events of this cell alone"),
    eventList(own, { "is.cell": cells.names[cell] }),
    everyField(cells, cell),
  );
}
