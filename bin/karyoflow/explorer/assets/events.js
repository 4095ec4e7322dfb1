// Who carries an event, and which events matter most.

import { overlap, sizeOf } from "explorer/genome.js";
import { sisterOfClade } from "explorer/lineage.js";
import { cells, clones, events } from "explorer/tables.js";

const MIN_AMPLICON_GAIN = 3; // On a high ploidy, such an event is still called a gain.
const MAX_NAMED_DRIVERS = 3; // A deletion of 9p21.3 takes CDKN2A, CDKN2B and MTAP.

/** The kinds that a word asks for. An amplification is a gain, and a deletion is a loss. */
const WIDER_KINDS = new Map([
  ["gain", ["gain", "amplification"]],
  ["loss", ["loss", "deletion"]],
]);

export const peaks = events.spansOf("peak_start", "peak_end");

/** A loss that leaves one haplotype is LOH too. @type {(event: number, kind: string) => boolean} */
export function isOfKind(event, kind) {
  const own = events.text("kind", event);
  if (kind === "loh") return events.value("loh", event) === true;
  return (WIDER_KINDS.get(kind) ?? [kind]).includes(own);
}

/** The row of a private event's cell. @param {number} event */
export const ownerOf = (event) => cells.rowByName.get(events.text("cell", event));

/** The rows of the clones that have an event, largest first. @param {number} event */
export function carriersOf(event) {
  const names = events.list("clones", event);
  return clones.rows.filter((clone) => names.includes(clones.names[clone]));
}

/** The closest relative that lacks an event, if there is one. @param {number} event */
export const sisterAt = (event) => sisterOfClade(events.text("clones", event));

/** An amplicon or a homozygous deletion, which must be seen however narrow it is. @param {number} event */
export const isDrastic = (event) =>
  isOfKind(event, "amplification") ||
  isOfKind(event, "deletion") ||
  events.number("change", event) >= MIN_AMPLICON_GAIN;

/** Such as `E3 8q24.21 amplification (MYC)`, without the drivers if they are many. @param {number} event */
export function eventTitle(event) {
  const drivers = events.list("drivers", event);
  const named = drivers.length > 0 && drivers.length <= MAX_NAMED_DRIVERS ? ` (${drivers.join(", ")})` : "";
  return events.text("name", event) + named;
}

/** @param {number} event */
export function carrierText(event) {
  const names = events.list("clones", event);
  if (!names.length) return `cell ${events.text("cell", event)}`;
  return `${names.length > 1 ? "clones" : "clone"} ${names.join(", ")}`;
}

/** Amplifications come first, then deletions, and then the rest by their size. @param {number} event */
function prominence(event) {
  if (isOfKind(event, "amplification")) return 2 + events.number("copy_number", event);
  const share = 1 - 1 / (1 + sizeOf(events.spans[event]));
  return isOfKind(event, "deletion") ? 1 + share : share;
}

const ranked = events.rows
  .map((event) => ({ event, rank: prominence(event) }))
  .sort((one, other) => other.rank - one.rank)
  .map(({ event }) => event);
const byOwner = Map.groupBy(ranked, ownerOf);

/** The clones' events, the most prominent first. */
export const sharedEvents = byOwner.get(undefined) ?? [];

/** @param {number} cell */
export const privateEvents = (cell) => byOwner.get(cell) ?? [];

/** @type {(some: number[], span: Span) => number[]} */
export const within = (some, span) => some.filter((event) => overlap(events.spans[event], span));
