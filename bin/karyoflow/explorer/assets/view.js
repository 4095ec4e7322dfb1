// What the address asks the genome view to show.

import { setting } from "explorer/address.js";
import { carriersOf, ownerOf, sisterAt } from "explorer/events.js";
import { binSize, contigAt, overlap, sizeOf, viewable, wholeGenome } from "explorer/genome.js";
import { layers } from "explorer/layers.js";
import { clonesInTreeOrder, sisterOf } from "explorer/lineage.js";
import { parsePlace } from "explorer/places.js";
import { cells, cloneOf, clones, events, genes } from "explorer/tables.js";

/** @typedef {ReturnType<typeof currentView>} View */

const FLANK_BINS = 30; // This many on each side show the level that an event departs from.

export function currentView() {
  /** @type {string[]} */
  const problems = [];

  /** @param {import("explorer/tables.js").Table} table @param {string} key */
  function chosen(table, key = table.noun) {
    const name = setting(key);
    const row = name === null ? undefined : table.find(name);
    if (name !== null && row === undefined) problems.push(`This sample has no ${table.noun} “${name}”.`);
    return row;
  }

  const [event, gene, clone] = [chosen(events), chosen(genes), chosen(clones)];
  const versus = chosen(clones, "versus");
  const cell = chosen(cells) ?? (event === undefined ? undefined : ownerOf(event));
  const pair = clone === undefined || versus === undefined ? null : [clone, versus];
  const mark = event !== undefined ? events.spans[event] : gene !== undefined ? genes.spans[gene] : null;
  if (mark && !sizeOf(mark)) problems.push(`${setting("gene")} lies beyond this sample's bins.`);

  const at = setting("at");
  const place = at === null ? null : (parsePlace(at) ?? `“${at}” is no place in this sample.`);
  if (typeof place === "string") problems.push(place);
  const usual = mark && sizeOf(mark) ? surroundings(mark) : wholeGenome;
  const span = place && typeof place !== "string" ? viewable(place) : usual;

  const isCopyNeutral = event !== undefined && events.value("change", event) === 0;
  const wishes = [setting("show"), isCopyNeutral ? "alleles" : "calls"];
  const show = wishes.find((name) => layers.has(name ?? "")) ?? "counts";
  const layer = /** @type {import("explorer/layers.js").Layer} */ (layers.get(show));
  const profiles = pair ?? profileOrder(event, cell, clone);
  return {
    span,
    show,
    layer,
    event,
    gene,
    cell,
    clone,
    pair,
    profiles,
    problems,
    mark: mark && overlap(mark, span) ? mark : null,
  };
}

/** A span with its flanks, as far as its chromosome goes. @param {Span} span */
function surroundings(span) {
  const contig = contigAt(span.from);
  const flank = Math.max(sizeOf(span), FLANK_BINS * binSize);
  return viewable(
    { from: Math.max(span.from - flank, contig.from), to: Math.min(span.to + flank, contig.to) },
    contig,
  );
}

/**
 * Every clone. Those of the selection come first, and a clone or an event's largest carrier is followed by its sister.
 * @param {number | undefined} event
 * @param {number | undefined} cell
 * @param {number | undefined} clone
 */
function profileOrder(event, cell, clone) {
  const clade = event !== undefined ? carriersOf(event) : clone !== undefined ? [clone] : [];
  const ofCell = cell === undefined ? undefined : cloneOf(cell);
  const sister = event !== undefined ? sisterAt(event) : sisterOf(clones.names[clone ?? ofCell ?? -1]);
  const leading = [ofCell, clade[0], sister];
  return [...new Set([...leading.filter((row) => row !== undefined), ...clade, ...clonesInTreeOrder])];
}
