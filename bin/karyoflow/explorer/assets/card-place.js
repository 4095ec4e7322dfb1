// The cards of an event and of a gene: each clone's call there, beside what its counts say.

import { link } from "explorer/address.js";
import { card, closer, eventList, everyField, facts, grid, subheading } from "explorer/card-parts.js";
import { element, paragraph, remark } from "explorer/dom.js";
import { carriersOf, eventTitle, ownerOf, peaks, sharedEvents, sisterAt, within } from "explorer/events.js";
import { fieldContent, linkTo } from "explorer/fields.js";
import { binsIn, placeText, showing, sizeOf } from "explorer/genome.js";
import { cellSources, cloneSources } from "explorer/layers.js";
import { clones, events, genes, NO_CALLS } from "explorer/tables.js";
import { sample } from "explorer/unpacking.js";

/** @typedef {import("explorer/view.js").View} View */

const MAX_OVERHANG = 1.5; // A cell's stored window that is wider than this says little about the place.

/** Such as `2`, or `2 to 5` where a breakpoint lies within. @param {number[]} calls */
const rangeText = (calls = []) => [...new Set([calls[0], calls.at(-1)])].join(" to ") || "none";

/**
 * @param {Span} span
 * @param {View} view
 * @param {(clone: number) => string} roleOf
 */
function evidence(span, view, roleOf) {
  const bins = binsIn(span);
  if (bins[0] === bins[1])
    return remark(
      "All its bins are masked, so nothing is measured here. Point at the heatmap for the reason.",
    );

  /** @type {(name: Content, sources: typeof cellSources, row: number) => Content[]} */
  function line(name, { copies, counts, fractions }, row) {
    const measured = (fractions ? [counts, fractions] : [counts]).map((source) => {
      const [first, stop] = source.extent(row, ...bins);
      if (stop - first > MAX_OVERHANG * (bins[1] - bins[0])) return "too coarse";
      const value = source.value(row, ...bins);
      return value >= 0 ? value.toFixed(2) : "no reads";
    });
    return [name, rangeText(copies?.distinct(row, bins)), ...measured];
  }

  const lines = view.profiles.map((clone) => {
    const role = element("span", { className: "muted" }, ` ${roleOf(clone)}`);
    return line(element("span", {}, linkTo(clones, clones.names[clone]), role), cloneSources, clone);
  });
  if (view.cell !== undefined) lines.unshift(line("The cell", cellSources, view.cell));
  return (
    lines.length > 0 &&
    grid(["Clone", "Call", "Counts", ...(sample.alleleReads ? ["Share of A"] : [])], lines)
  );
}

/** @type {(event: number, view: View) => HTMLElement} */
export function eventCard(event, view) {
  const field = (/** @type {string} */ column) => fieldContent(events, column, event);
  const carriers = carriersOf(event);
  const sister = sisterAt(event);
  const [span, peak] = [events.spans[event], peaks[event]];
  const hasPeak = sizeOf(peak) < sizeOf(span);
  const pair = sister !== undefined && { clone: clones.names[carriers[0]], versus: clones.names[sister] };
  return card(
    `${events.names[event]}: ${eventTitle(event)}`,
    closer("event", view.span),
    facts({
      Place: placeText(span),
      Size: field("size"),
      Peak: hasPeak && placeText(peak),
      Copies: `${field("copy_number")}, after a change of ${field("change")}`,
      [events.number("change", event) > 0 ? "Haplotype gained" : "Haplotype lost"]: field("haplotype"),
      "Minor copies": field("minor_copy_number"),
      Confidence: field("confidence"),
      [ownerOf(event) === undefined ? "Cells" : "Only in cell"]: field("cell") || field("cells"),
      Drivers: field("drivers"),
      Genes: events.text("genes", event) !== events.text("drivers", event) && field("genes"),
    }),
    events.value("in_all_cells", event) === true &&
      element(
        "p",
        { className: "warn" },
        "Every clone has it. It may be germline or an artefact, or somatic in a sample without normal cells.",
      ),
    subheading(hasPeak ? "Copies at its peak" : "Copies within it"),
    evidence(peak, view, (clone) => (carriers.includes(clone) ? "has it" : clone === sister ? "sister" : "")),
    pair &&
      paragraph(
        link({ ...pair, ...showing(view.span) }, `Compare ${pair.clone} with its sister ${pair.versus}`),
      ),
    everyField(events, event),
  );
}

/** @type {(gene: number, view: View) => HTMLElement} */
export function geneCard(gene, view) {
  const span = genes.spans[gene];
  const field = (/** @type {string} */ column) => fieldContent(genes, column, gene);
  const [shared, all] = [within(sharedEvents, span), within(events.rows, span)];
  const find = placeText(span);
  return card(
    genes.names[gene],
    closer("gene", view.span),
    facts({
      Place: `${field("chr")}:${field("start")}-${field("end")}`,
      Band: field("band"),
      Role: field("role"),
      "Gained in": field("gained_in"),
      "Lost in": field("lost_in"),
      "LOH in": field("loh_in"),
      "Breakpoint in": field("broken_in"),
    }),
    sample.calls ? evidence(span, view, () => "") : remark(NO_CALLS),
    shared.length > 0
      ? subheading("Events over it")
      : sample.calls && remark("No clone has an event over it."),
    eventList(shared, { find, "is.cell": "(empty)" }),
    all.length > shared.length &&
      paragraph(
        link(
          { table: "events", find, "is.cell": "(not empty)" },
          `Events of single cells: ${all.length - shared.length}`,
        ),
      ),
  );
}
