// The cards of a clone and of a pair of clones, and the tables of what sets a pair apart.

import { link } from "explorer/address.js";
import { card, closer, eventList, facts, grid, subheading } from "explorer/card-parts.js";
import { eventsApart, genesApart } from "explorer/comparison.js";
import { button, element, paragraph, remark } from "explorer/dom.js";
import { carriersOf, sharedEvents } from "explorer/events.js";
import { headingOf, linkTo, tableField } from "explorer/fields.js";
import { doubledApart, sisterOf } from "explorer/lineage.js";
import { countOf, numberText } from "explorer/numbers.js";
import { saveTsv } from "explorer/saving.js";
import { clones, events, genes } from "explorer/tables.js";

const MIN_STABILITY = 0.6; // See `stability` in docs/output.md.
const MAX_ROWS = 200;
const FIGURES = Object.entries({
  cells: "Cells",
  ploidy: "Ploidy",
  ploidy_confidence: "Its confidence",
  stability: "Stability",
  s_phase_fraction: "Share in S phase",
  loh_fraction: "Share with LOH",
  detection_limit_bp: "Detection limit",
}).filter(([column]) => clones.columns.has(column));

/** @param {number} clone */
function doubts(clone) {
  const name = clones.names[clone];
  const sentences = [
    clones.number("stability", clone) < MIN_STABILITY &&
      `${name} falls apart when the data is resampled. Do not rely on it.`,
    clones.value("ploidy_ambiguous", clone) === true &&
      `Twice the copies of ${name} could fit its counts too.`,
  ];
  return sentences.map((sentence) => sentence && element("p", { className: "warn" }, sentence));
}

/** @type {(clone: number, view: import("explorer/view.js").View) => HTMLElement} */
export function cloneCard(clone, view) {
  const name = clones.names[clone];
  const sister = clones.names[sisterOf(name) ?? -1];
  const carried = sharedEvents.filter((event) => carriersOf(event).includes(clone));
  const own = carried.filter((event) => events.text("branch", event) === name);
  return card(
    `Clone ${name}`,
    closer("clone", view.span),
    facts(Object.fromEntries(FIGURES.map(([column, label]) => [label, clones.shown(column, clone)]))),
    ...doubts(clone),
    sister && paragraph(link({ clone: name, versus: sister }, `Compare with its sister ${sister}`)),
    paragraph(
      link({ table: "cells", "is.clone": name }, "Its cells"),
      carried.length > 0 && " · ",
      carried.length > 0 &&
        link({ table: "events", "is.clones": name }, `Its ${countOf(carried.length, "event")}`),
    ),
    own.length ? subheading("Events of this clone alone") : remark("No event is this clone's alone."),
    eventList(own, { "is.branch": name }),
  );
}

/** @param {number[]} pair */
export function pairCard(pair) {
  const names = pair.map((clone) => clones.names[clone]);
  const sides = [pair, pair.toReversed()];
  return card(
    `${names[0]} against ${names[1]}`,
    grid(
      [],
      [
        ["Clone", ...names.map((name) => linkTo(clones, name))],
        ...FIGURES.map(([column, label]) => [label, ...pair.map((clone) => clones.shown(column, clone))]),
        [
          "Events the other lacks",
          ...sides.map(([clone, other]) => numberText(eventsApart(clone, other).length)),
        ],
      ],
    ),
    ...sides.map(
      ([clone, other]) =>
        doubledApart(clone, other) &&
        paragraph(`The genome of ${clones.names[clone]} doubled after the two split.`),
    ),
    ...[...new Set(pair)].flatMap(doubts),
  );
}

/** @type {(title: string, table: import("explorer/tables.js").Table, rows: number[], wanted: string[]) => HTMLElement} */
function excerpt(title, table, rows, wanted) {
  const columns = wanted.filter((name) => rows.some((row) => table.value(name, row) !== null));
  const headings = columns.map((name) =>
    element("th", { className: table.columns.get(name)?.kind }, headingOf(table, name)),
  );
  const lines = rows
    .slice(0, MAX_ROWS)
    .map((row) => element("tr", {}, ...columns.map((name) => tableField(table, name, row))));
  const body = element(
    "table",
    {},
    element("thead", {}, element("tr", {}, ...headings)),
    element("tbody", {}, ...lines),
  );
  return element(
    "section",
    { className: "listing", ariaLabel: title },
    subheading(`${title}: ${rows.length ? numberText(rows.length) : "none"}`),
    rows.length > 0 && element("div", { className: "scroll" }, body),
    rows.length > MAX_ROWS && remark(`These are the first ${MAX_ROWS}. The file has all.`),
    rows.length > 0 &&
      element(
        "p",
        { className: "screen-only" },
        button("Save TSV", () => saveTsv(table, rows)),
      ),
  );
}

/** @param {number[]} pair */
export function differences(pair) {
  const eventColumns = [
    "event",
    "name",
    "drivers",
    "chr",
    "start",
    "end",
    "size",
    "change",
    "copy_number",
    "haplotype",
    "confidence",
  ];
  const geneColumns = [
    "gene",
    "band",
    "role",
    ...["clone", "minor"].flatMap((figure) => pair.map((clone) => `${figure}_${clones.names[clone]}`)),
    "focal_events",
  ];
  return [
    ...[pair, pair.toReversed()].map(([clone, other]) =>
      excerpt(
        `Events in ${clones.names[clone]} and not in ${clones.names[other]}`,
        events,
        eventsApart(clone, other),
        eventColumns,
      ),
    ),
    genes.rows.length > 0 && excerpt("Genes whose copies differ", genes, genesApart(pair), geneColumns),
  ];
}
