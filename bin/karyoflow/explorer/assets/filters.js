// The filters of a table's columns. The address holds them as `is.COLUMN`, `has.COLUMN`, `min.COLUMN` and `max.COLUMN`.

import { drift, setting } from "explorer/address.js";
import { element, menu } from "explorer/dom.js";
import { isOfKind } from "explorer/events.js";
import { naturally } from "explorer/numbers.js";
import { events } from "explorer/tables.js";

/** @typedef {import("explorer/tables.js").Table} Table */
/**
 * @typedef {object} Filter
 * @property {string} key
 * @property {string} label
 * @property {(wanted: string) => (row: number) => boolean} test
 * @property {() => HTMLInputElement | HTMLSelectElement} control
 */

const MAX_CHOICES = 60;
const [EMPTY, FILLED] = ["(empty)", "(not empty)"];
const KIND_LABELS = new Map(
  Object.entries({ gain: "gain or amplification", loss: "loss or deletion", loh: "LOH" }),
);

/** Reads `1,500,000`, `1.5M`, `20 kb` and `0,9`. @param {string} text */
function amount(text) {
  const plain = text.toLowerCase().replace(/\s|bp?$/g, "");
  const digits = /^-?[1-9]\d{0,2}(,\d{3})+(\.\d+)?\D?$/.test(plain)
    ? plain.replaceAll(",", "")
    : plain.replace(",", ".");
  return Number(digits.replace(/k$/, "e3").replace(/m$/, "e6") || Number.NaN);
}

/** @type {(key: string, placeholder: string) => HTMLInputElement} */
export function textBox(key, placeholder) {
  const input = element("input", {
    type: "text",
    placeholder,
    size: 4,
    autocomplete: "off",
    spellcheck: false,
  });
  input.oninput = () => drift({ [key]: input.value });
  return input;
}

/** @type {(table: Table, column: Column) => Filter[]} */
export function filtersOf(table, { name, kind }) {
  if (kind === "number") {
    return Object.entries({ min: 1, max: -1 }).map(([end, sign]) => ({
      key: `${end}.${name}`,
      label: `${name} ${end}`,
      control: () => textBox(`${end}.${name}`, end),
      test(wanted) {
        const limit = amount(wanted);
        return (row) => sign * table.number(name, row) >= sign * limit;
      },
    }));
  }
  const itemsOf = (/** @type {number} */ row) =>
    table.holdsLists(name) ? table.list(name, row) : [table.shown(name, row)].filter(Boolean);
  const isKind = table === events && name === "kind";

  /** @type {Filter} */
  const choice = {
    key: `is.${name}`,
    label: name,
    control: () => menu([["", "any"], ...choices()], (value) => drift({ [choice.key]: value })),
    test: (wanted) => (row) => {
      if (wanted === EMPTY || wanted === FILLED) return itemsOf(row).length > 0 === (wanted === FILLED);
      return isKind ? isOfKind(row, wanted) : itemsOf(row).includes(wanted);
    },
  };
  const distinct = new Set(table.rows.flatMap(itemsOf));

  function choices() {
    if (isKind) {
      const kinds = [...new Set([...KIND_LABELS.keys(), ...distinct])];
      return kinds
        .filter((kind) => table.rows.some(choice.test(kind)))
        .map((kind) => [kind, KIND_LABELS.get(kind) ?? kind]);
    }
    const presence = table.rows.some(choice.test(EMPTY)) ? [FILLED, EMPTY] : [];
    return [...presence, ...[...distinct].sort(naturally)].map((value) => [value, value]);
  }

  // A link may ask for one value even of a column that has too many for a menu.
  if (distinct.size <= MAX_CHOICES || setting(choice.key) !== null) return [choice];
  return [
    {
      key: `has.${name}`,
      label: name,
      control: () => textBox(`has.${name}`, "contains"),
      test: (wanted) => (row) => table.shown(name, row).toLowerCase().includes(wanted.trim().toLowerCase()),
    },
  ];
}
