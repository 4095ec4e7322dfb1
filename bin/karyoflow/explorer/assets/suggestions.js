// What a text in the search box may mean.

import { eventTitle } from "explorer/events.js";
import { placeText, showing } from "explorer/genome.js";
import { countOf } from "explorer/numbers.js";
import { parsePlace, placeInLine } from "explorer/places.js";
import { cloneNamed, queryTest, splitKinds, wordsOf } from "explorer/query.js";
import { cells, clones, events, genes, standing } from "explorer/tables.js";

/** @typedef {{label: string, detail: string, target: Changes}} Suggestion */
/** @typedef {import("explorer/tables.js").Table} Table */

const PER_TABLE = 4;
const NAMED = [clones, events, genes, cells];

/** @type {(table: Table, row: number) => Suggestion} */
function named(table, row) {
  const details = {
    clone: () => countOf(clones.number("cells", row), "cell"),
    event: () => eventTitle(row),
    gene: () => genes.text("band", row) || genes.text("chr", row),
    cell: () => standing(row),
  };
  const name = table.names[row];
  return { label: name, detail: `${table.noun} · ${details[table.noun]()}`, target: { [table.noun]: name } };
}

/** The names within `clone B`, `KRAS (12p12.1)`, or a name of events.bed. @param {string} text */
const bareName = (text) => text.replace(/^(clone|event|gene|cell) /i, "").replace(/ \(.*\)$|\|.*/, "");

/** @param {string} text @returns {Suggestion[]} */
function exact(text) {
  const found = NAMED.flatMap((table) => {
    const row = table.find(text) ?? table.find(bareName(text));
    return row === undefined ? [] : [named(table, row)];
  });
  const titled = events.rows.filter(
    (event) => events.text("name", event).toLowerCase() === text.toLowerCase(),
  );
  return [...found, ...titled.slice(0, PER_TABLE).map((event) => named(events, event))];
}

/** @param {string} text @returns {Suggestion[]} */
function pair(text) {
  const words = wordsOf(text).filter((word) => !["clone", "clones", "and", "vs", "versus"].includes(word));
  const [clone, versus] = words.map(cloneNamed);
  if (words.length !== 2 || !clone || !versus) return [];
  return [{ label: `${clone} against ${versus}`, detail: "compare two clones", target: { clone, versus } }];
}

/** Names that hold the text, and first those that begin with it. @param {string} text */
function partial(text) {
  const lower = text.toLowerCase();
  return NAMED.flatMap((table) =>
    table.rows
      .map((row) => ({ row, place: table.names[row].toLowerCase().indexOf(lower) }))
      .filter(({ row, place }) => place >= 0 && table.names[row].length > text.length)
      .sort((one, other) => one.place - other.place)
      .slice(0, PER_TABLE)
      .map(({ row }) => named(table, row)),
  );
}

/** @param {string} text @returns {Suggestion[]} */
function listings(text) {
  return [events, genes, cells].flatMap((table) => {
    const { length } = table.rows.filter(queryTest(table, text));
    const target = { table: `${table.noun}s`, find: text };
    return length ? [{ label: `${countOf(length, table.noun)} for “${text}”`, detail: "table", target }] : [];
  });
}

/** The best first. @param {string} text @returns {Suggestion[] | string} Or else why there is none. */
export function suggest(text) {
  const { kinds, rest } = splitKinds(text);
  const place = parsePlace(rest) ?? placeInLine(text);
  const isPlace = place !== null && typeof place !== "string";
  const places = isPlace ? [{ label: placeText(place), detail: "place", target: showing(place) }] : [];
  const rows = listings(text);
  const loose = kinds.length
    ? [...rows, ...places, ...partial(text)]
    : [...places, ...partial(text), ...rows];
  const found = [...exact(text), ...pair(text), ...loose];
  if (found.length) return found;
  if (typeof place === "string") return place;
  const known = genes.rows.length
    ? `This sample knows ${countOf(genes.rows.length, "gene")}`
    : "This sample has no genes";
  return `No gene, place, event, clone or cell matches. ${known}; a run with --genes can add others.`;
}
