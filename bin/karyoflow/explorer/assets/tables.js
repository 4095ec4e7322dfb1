// The tables of cells, clones, events and genes.

import { spanOn } from "explorer/genome.js";
import { indices, lengthText, numberText } from "explorer/numbers.js";
import { findContig } from "explorer/places.js";
import { sample } from "explorer/unpacking.js";

const LIST_ITEM = /"((?:[^"]|"")*)"|[^,]+/g;

/** A name as it stands in a list: quoted as in CSV if it holds a comma or a quote. @param {string} name */
export const asListItem = (name) => (/[,"]/.test(name) ? `"${name.replaceAll('"', '""')}"` : name);

export class Table {
  /**
   * @param {"cell" | "clone" | "event" | "gene"} noun What a row is, and its key in the address.
   * @param {Column[]} columns
   */
  constructor(noun, columns) {
    this.noun = noun;
    this.columns = new Map(columns.map((column) => [column.name, column]));
    this.nameColumn = noun === "cell" ? "cell_id" : noun;
    this.names = this.columns.get(this.nameColumn)?.values.map(String) ?? [];
    this.rows = indices(this.names.length);
    this.rowByName = new Map(this.rows.toReversed().map((row) => [this.names[row], row]));
    this.spans = noun === "event" || noun === "gene" ? this.spansOf("start", "end") : [];
  }

  /** @type {(start: string, end: string) => Span[]} */
  spansOf(start, end) {
    return this.rows.map((row) => {
      const contig = findContig(this.text("chr", row));
      return contig ? spanOn(contig, this.number(start, row), this.number(end, row)) : { from: 0, to: 0 };
    });
  }

  /** The row of a name. Failing that, of the name in another case. @param {string} name */
  find(name) {
    const lower = name.toLowerCase();
    return this.rowByName.get(name) ?? this.rows.find((row) => this.names[row].toLowerCase() === lower);
  }

  /** Null also for a column that an older result lacks. @type {(column: string, row: number) => Value} */
  value(column, row) {
    return this.columns.get(column)?.values[row] ?? null;
  }

  /** @type {(column: string, row: number) => string} */
  text(column, row) {
    return String(this.value(column, row) ?? "");
  }

  /** @type {(column: string, row: number) => number} */
  number(column, row) {
    return Number(this.value(column, row) ?? Number.NaN);
  }

  /** The items of a field such as `A,C`. @type {(column: string, row: number) => string[]} */
  list(column, row) {
    const text = this.text(column, row);
    if (!this.holdsLists(column)) return text ? [text] : [];
    return [...text.matchAll(LIST_ITEM)].map(([item, quoted]) => quoted?.replaceAll('""', '"') ?? item);
  }

  /** Whether a column's fields are lists. A sheet's own columns are not, whatever they are called. @param {string} column */
  holdsLists(column) {
    return (
      this.noun !== "cell" && /^(clones|genes|drivers|focal_events|(gained|lost|broken|loh)_in)$/.test(column)
    );
  }

  /** A value for people to read; empty if it is missing. @type {(column: string, row: number) => string} */
  shown(column, row) {
    const value = this.value(column, row);
    if (typeof value === "boolean") return value ? "yes" : "no";
    if (typeof value !== "number")
      return this.holdsLists(column) ? this.list(column, row).join(", ") : (value ?? "");
    if (column === "minor_copy_number" && value < 0) return "";
    if (column.endsWith("confidence")) return value.toFixed(2);
    if (column === "size" || column.endsWith("_bp")) return lengthText(value);
    return (column === "change" && value > 0 ? "+" : "") + numberText(value);
  }
}

export const cells = new Table("cell", sample.tables.cells);
export const clones = new Table("clone", sample.tables.clones);
export const events = new Table("event", sample.tables.events);
export const genes = new Table("gene", sample.tables.genes);
export const tables = new Map(Object.entries({ clones, cells, events, genes }));

/** The row of a cell's clone, if it has one. @param {number} cell */
export const cloneOf = (cell) => clones.rowByName.get(cells.text("clone", cell));

/** Such as `Clone B`, `Clone B, replicating` or `too few fragments`. @param {number} cell */
export function standing(cell) {
  const [clone, reason] = [cells.text("clone", cell), cells.text("qc_reason", cell)];
  if (clone) return `Clone ${clone}${reason && `, ${reason}`}`;
  if (reason) return `Set aside: ${reason}`;
  return sample.calls ? "Passed QC, and fits no clone" : "Passed QC";
}

/** Why a sample without calls shows none. */
export const NO_CALLS =
  "This sample has no clones, calls or events, because its run stopped or failed before the step “call”. " +
  "The run's report says why.";
