// The fields of a table on the page, with links wherever one names something.

import { link } from "explorer/address.js";
import { cloneColour, copyColour, inkOn, toHex } from "explorer/colours.js";
import { element, listed, swatch } from "explorer/dom.js";
import { cells, clones, events, genes } from "explorer/tables.js";

/** @typedef {import("explorer/tables.js").Table} Table */

const MAX_LINKS = 30;

/** The table whose rows a column names. */
const REFERENCES = new Map(
  Object.entries({
    cell_id: cells,
    cell: cells,
    clone: clones,
    event: events,
    focal_events: events,
    gene: genes,
    genes,
    drivers: genes,
  }),
);

/** @type {(table: Table, name: string) => Content} */
export function linkTo(table, name) {
  if (!table.rowByName.has(name)) return name;
  return link({ [table.noun]: name }, table === clones && swatch(cloneColour(name)), name);
}

/** @type {(table: Table, column: string, row: number) => Content} */
export function fieldContent(table, column, row) {
  const isSheets = table === cells && column !== "cell_id" && column !== "clone";
  const other = isSheets ? undefined : REFERENCES.get(column);
  if (table === events && column === "kind") return table.text(column, row).replace("loh", "LOH");
  if (!other) return table.shown(column, row);
  if (!table.holdsLists(column)) return linkTo(other, table.text(column, row));
  const names = table.list(column, row);
  const rest = names.length > MAX_LINKS ? [`and ${names.length - MAX_LINKS} more`] : [];
  return (
    names.length > 0 && listed([...names.slice(0, MAX_LINKS).map((name) => linkTo(other, name)), ...rest])
  );
}

/** @type {(table: Table, column: string, row: number) => HTMLTableCellElement} */
export function tableField(table, column, row) {
  const field = element(
    "td",
    { className: table.columns.get(column)?.kind },
    fieldContent(table, column, row),
  );
  const value = table.value(column, row);
  if (typeof value === "string" && value.length > 30) field.title = table.shown(column, row);
  if (table === genes && column.startsWith("clone_") && typeof value === "number") {
    Object.assign(field.style, { background: toHex(copyColour(value)), color: inkOn(copyColour(value)) });
  }
  return field;
}

/** A column's heading. Those of the sheet are as the user wrote them. @type {(table: Table, column: string) => string} */
export const headingOf = (table, column) =>
  table === cells ? column : column.replace(/_bp$/, "").replaceAll("_", " ");
