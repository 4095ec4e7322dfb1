// Finds the rows of a table that a few words describe, such as `chr8 gain`, `B, H` or `MYC, KRAS`.
// The report's search box reads the same texts in the same way.

import { isOfKind } from "explorer/events.js";
import { overlap } from "explorer/genome.js";
import { parsePlace } from "explorer/places.js";
import { clones, events } from "explorer/tables.js";

/** @typedef {import("explorer/tables.js").Table} Table */
/** @typedef {(row: number) => boolean} Test */

const KIND =
  /(?<=^|[\s,])(?:with )?(gain|loss|amp(?:lification)?|del(?:etion)?|loh|imbalance)(?:e?s)?(?=$|[\s,])/gi;
const ABBREVIATIONS = new Map(Object.entries({ amp: "amplification", del: "deletion" }));
const THOUSANDS_COMMA = /(?<=\d),(?=\d{3}(?!\d))/g;
const NAME_SUFFIX = /, with part of \w+/; // An event's name may end so.
const CLONE_COLUMNS = ["clone", "clones", "gained_in", "lost_in", "loh_in"];
const GENE_KINDS = new Map(Object.entries({ gain: "gained_in", loss: "lost_in", loh: "loh_in" }));

/** Takes the kinds of event out of a text, which leaves the place of a name such as `8q gain`. @param {string} text */
export function splitKinds(text) {
  const words = [...text.matchAll(KIND)].map((match) => match[1].toLowerCase());
  return {
    kinds: words.map((word) => ABBREVIATIONS.get(word) ?? word),
    rest: text.replace(NAME_SUFFIX, "").replace(KIND, " ").trim(),
  };
}

/** @param {string} text */
export const wordsOf = (text) =>
  text
    .toLowerCase()
    .split(/[\s,]+/)
    .filter(Boolean);

/** The clone that a word names, in either case. @type {(word: string) => string | undefined} */
export const cloneNamed = (word) => clones.names[clones.find(word) ?? -1];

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

/** The rows that overlap a place or, given positions alone, that start or end there. @type {(table: Table, text: string) => Test | null} */
function placeTest(table, text) {
  if (!table.spans.length) return null;
  const place = parsePlace(text);
  if (place !== null) return (row) => typeof place !== "string" && overlap(table.spans[row], place);
  if (!/^\d{4,}$|^\d+-\d+$/.test(text)) return null;
  const isEdge = (/** @type {number} */ row, /** @type {string} */ position) =>
    ["start", "end"].some((edge) => table.text(edge, row) === position);
  return (row) => text.split("-").every((position) => isEdge(row, position));
}

/** A word that is whole somewhere matches only whole words: `E1` does not find E12, but `CDKN` finds CDKN2A. @type {(table: Table, word: string) => Test} */
function wordTest(table, word) {
  const clone = cloneNamed(word);
  if (clone) return (row) => CLONE_COLUMNS.some((column) => table.list(column, row).includes(clone));
  if (table.columns.get(word)?.kind === "flag") return (row) => table.value(word, row) === true;
  const index = indexOf(table);
  const pattern = index.some((words) => words.includes(` ${word} `)) ? ` ${word} ` : word;
  return placeTest(table, word) ?? ((row) => index[row].includes(pattern));
}

/** A gene must have the change in each of the clones `named`. @type {(table: Table, kind: string, named: string[]) => Test} */
function kindTest(table, kind, named) {
  if (table === events) return (row) => isOfKind(row, kind);
  const hasNamed = (/** @type {string[]} */ carriers) =>
    carriers.length > 0 && named.every((clone) => carriers.includes(clone));
  const column = GENE_KINDS.get(kind);
  if (column) return (row) => hasNamed(table.list(column, row));
  return (row) =>
    table.list("focal_events", row).some((name) => {
      const event = events.rowByName.get(name) ?? -1;
      return isOfKind(event, kind) && hasNamed(events.list("clones", event));
    });
}

/** Every word must apply. @type {(table: Table, text: string) => Test} */
function phraseTest(table, text) {
  const { kinds, rest } = table.spans.length ? splitKinds(text) : { kinds: [], rest: text };
  const place = !cloneNamed(rest) && placeTest(table, rest);
  const words = place ? [] : wordsOf(rest);
  const named = words.flatMap((word) => cloneNamed(word) ?? []);
  const tests = [
    ...(place ? [place] : words.map((word) => wordTest(table, word))),
    ...kinds.map((kind) => kindTest(table, kind, named)),
  ];
  return (row) => tests.every((passes) => passes(row));
}

/** The events of just some clones, as the report names them: `B, H`, `all but A` or `all cells`. @type {(text: string) => Test | null} */
function carriersTest(text) {
  const words = wordsOf(text).join(" ");
  const isRest = /^all (cells$|but )/.test(words);
  const named = wordsOf(words.replace(/^all (cells$|but )/, "")).map(cloneNamed);
  if (named.includes(undefined) || (!isRest && named.length < 2)) return null;
  const wanted = clones.names.filter((clone) => named.includes(clone) !== isRest).sort();
  return (row) => `${events.list("clones", row).sort()}` === `${wanted}`;
}

/** Commas separate alternatives, unless they are part of a name, a place or a list of clones. @type {(table: Table, given: string) => Test} */
export function queryTest(table, given) {
  const name = table.names[table.find(given.trim()) ?? -1];
  if (name !== undefined && !cloneNamed(name)) return (row) => table.names[row] === name;
  if (cloneNamed(given.trim())) return wordTest(table, given.trim());
  const whole = (table === events && carriersTest(given)) || (given.includes(",") && placeTest(table, given));
  if (whole) return whole;
  const phrases = given.replace(NAME_SUFFIX, "").replace(THOUSANDS_COMMA, "").split(",");
  const tests = phrases.filter((phrase) => phrase.trim()).map((phrase) => phraseTest(table, phrase));
  return (row) => !tests.length || tests.some((passes) => passes(row));
}
