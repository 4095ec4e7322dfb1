// Finds the rows of a table that a few words describe, such as `chr8 gain`, `B, H` or `MYC`.

import { isOfKind } from "explorer/events.js";
import { overlap } from "explorer/genome.js";
import { parsePlace } from "explorer/places.js";
import { clones, events } from "explorer/tables.js";

/** @typedef {import("explorer/tables.js").Table} Table */
/** @typedef {(row: number) => boolean} Test */

const KIND = /(?<=^|[\s,])(gain|loss|amplification|deletion|loh|imbalance)(?:e?s)?(?=$|[\s,])/gi;
const CLONE_COLUMNS = ["clone", "clones", "gained_in", "lost_in"];
const GENE_KINDS = new Map(Object.entries({ gain: "gained_in", loss: "lost_in", loh: "loh_in" }));

/** Takes the kinds of event out of a text, which leaves the place of a name such as `8q gain`. @param {string} text */
export function splitKinds(text) {
  const kinds = [...text.matchAll(KIND)].map((match) => match[1].toLowerCase());
  return {
    kinds,
    rest: text
      .replace(/, with part of \w+/, "")
      .replace(KIND, " ")
      .trim(),
  };
}

/** @param {string} text */
export const wordsOf = (text) =>
  text
    .toLowerCase()
    .split(/[\s,]+/)
    .filter(Boolean);

/** @type {Map<Table, string[]>} */
const indexes = new Map();

/** The words of each row, with a space on both sides of each. @param {Table} table */
function indexOf(table) {
  const texts = [...table.columns.values()].filter(({ kind }) => kind === "text");
  const index =
    indexes.get(table) ??
    table.rows.map((row) => ` ${wordsOf(texts.map(({ values }) => values[row] ?? "").join(" ")).join(" ")} `);
  indexes.set(table, index);
  return index;
}

/** @type {(table: Table, text: string) => Test | null} */
function placeTest(table, text) {
  const place = table.spans.length ? parsePlace(text) : null;
  if (place === null) return null;
  return (row) => typeof place !== "string" && overlap(table.spans[row], place);
}

/** A word that is whole somewhere matches only whole words: `E1` does not find E12, but `CDKN` finds CDKN2A. @type {(table: Table, word: string) => Test} */
function wordTest(table, word) {
  const clone = clones.names[clones.find(word) ?? -1];
  if (clone) return (row) => CLONE_COLUMNS.some((column) => table.list(column, row).includes(clone));
  const index = indexOf(table);
  const pattern = index.some((words) => words.includes(` ${word} `)) ? ` ${word} ` : word;
  return placeTest(table, word) ?? ((row) => index[row].includes(pattern));
}

/** @type {(table: Table, row: number, kind: string) => boolean} */
function hasKind(table, row, kind) {
  if (table === events) return isOfKind(row, kind);
  const column = GENE_KINDS.get(kind);
  if (column) return table.value(column, row) !== null;
  return table.list("focal_events", row).some((name) => isOfKind(events.rowByName.get(name) ?? -1, kind));
}

/** Every word must apply. Of several kinds of event, one must. @type {(table: Table, text: string) => Test} */
export function queryTest(table, text) {
  const { kinds, rest } = table.spans.length ? splitKinds(text) : { kinds: [], rest: text };
  const whole = clones.find(rest) === undefined && placeTest(table, rest);
  // A comma between digits is part of a coordinate.
  const words = rest
    .toLowerCase()
    .split(/\s+|,(?!\d{3})/)
    .filter(Boolean);
  const tests = whole ? [whole] : words.map((word) => wordTest(table, word));
  if (kinds.length) tests.push((row) => kinds.some((kind) => hasKind(table, row, kind)));
  return (row) => tests.every((passes) => passes(row));
}
