// Cells in groups and colours, by any column of their table.

import { blend, fromHex, toHex } from "explorer/colours.js";
import { firstAbove, indices, naturally, numberText } from "explorer/numbers.js";
import { cells } from "explorer/tables.js";
import { sample } from "explorer/unpacking.js";

const MAX_DISTINCT_NUMBERS = 12; // With more, a column is a measurement and not a label.
const RANGES = 5;
const LOW_TO_HIGH = ["#fde725", "#5ec962", "#21918c", "#3b528b", "#440154"].map(fromHex);
const MISSING = { name: "no value", colour: "#b9bec6" };

/** @type {Map<string, Group[]>} */
const known = new Map();

/** By clone and fate, unless the name is that of another column. @param {string | null} name */
export function groupsBy(name) {
  const column = cells.columns.get(name ?? "");
  if (!column || name === "clone") return sample.groups;
  const groups = known.get(column.name) ?? partition(column);
  known.set(column.name, groups);
  return groups;
}

/** @param {Column} column @returns {Group[]} */
function partition(column) {
  const present = cells.rows.filter((cell) => column.values[cell] !== null);
  const isMeasurement = column.kind === "number" && new Set(column.values).size > MAX_DISTINCT_NUMBERS;
  const groups = isMeasurement ? quantiles(column.name, present) : labels(column.name, present);
  const missing = { ...MISSING, cells: cells.rows.filter((cell) => column.values[cell] === null) };
  return [...groups, missing].filter((group) => group.cells.length);
}

/** @type {(column: string, present: number[]) => Group[]} */
function labels(column, present) {
  const { categories } = sample.palette;
  return [...Map.groupBy(present, (cell) => cells.shown(column, cell))]
    .sort(([one], [other]) => naturally(one, other))
    .map(([name, members], place) => ({
      name,
      colour: categories[place % categories.length],
      cells: members,
    }));
}

/** Ranges with about as many cells each. @type {(column: string, present: number[]) => Group[]} */
function quantiles(column, present) {
  const sorted = Float64Array.from(present, (cell) => cells.number(column, cell)).sort();
  const lows = [
    ...new Set(indices(RANGES).map((range) => sorted[Math.floor((range * sorted.length) / RANGES)])),
  ];
  const members = Map.groupBy(present, (cell) => firstAbove(lows, cells.number(column, cell)) - 1);
  return lows.map((low, range) => {
    const inside = members.get(range) ?? [];
    const high = inside.reduce((most, cell) => Math.max(most, cells.number(column, cell)), low);
    const name = [...new Set([low, high].map(numberText))].join(" to ");
    return { name, colour: toHex(blend(LOW_TO_HIGH, range / Math.max(lows.length - 1, 1))), cells: inside };
  });
}

/** The column that colours the rows: the chosen one or, of several libraries, the library. @param {string | null} chosen */
export function colouring(chosen) {
  if (chosen === null)
    return groupsBy("library").length > 1 && cells.columns.has("library") ? "library" : null;
  return cells.columns.has(chosen) ? chosen : null;
}

/** @type {(one: Value, other: Value) => number} */
export function compareValues(one, other) {
  if (one === null || other === null) return Number(one === null) - Number(other === null);
  return typeof one === "string" ? naturally(one, String(other)) : Number(one) - Number(other);
}
