// A table with its filters, as a view of its own.

import { afresh, drift, go, setting } from "explorer/address.js";
import { button, element, fill, labelled, remark } from "explorer/dom.js";
import { headingOf, tableField } from "explorer/fields.js";
import { filtersOf, textBox } from "explorer/filters.js";
import { compareValues } from "explorer/grouping.js";
import { countOf, numberText } from "explorer/numbers.js";
import { queryTest } from "explorer/query.js";
import { PAPER, saveTsv } from "explorer/saving.js";
import { NO_CALLS } from "explorer/tables.js";
import { sample } from "explorer/unpacking.js";

/** @typedef {import("explorer/tables.js").Table} Table */

const PAGE_ROWS = 100;
const HINTS = {
  cell: "a name, clone or reason",
  clone: "a name",
  event: "chr8 gain, or MYC, or B, C",
  gene: "CDKN, or 8q24, or loss",
};

/** These are shown only on request. */
const MINOR_COLUMNS = {
  cell: /^(reads_.*|given_ploidy|qc_batch|m(in_fragments|ax_roughness)|(broad_)?dispersion|is_(s_phase|doublet)|candidate|sample)$/,
  clone: /^$/,
  event: /^(branch|band|gene_count|peak_start|peak_end)$/,
  gene: /^broken_in$/,
};
const LEADING_COLUMNS = {
  cell: ["clone", "qc_pass", "qc_reason"],
  clone: [],
  event: ["name", "drivers"],
  gene: ["band", "role"],
};

/** Why a table has no rows at all. @param {Table} table */
function whyEmpty(table) {
  if (table.noun === "gene")
    return "This sample has no genes: only hg19 and hg38 have built-in ones. A run with --genes adds them.";
  if (!sample.calls) return NO_CALLS;
  return table.noun === "event"
    ? "No gain or loss was called. The table of clones gives the smallest event that each could reveal."
    : "No group of cells was large and alike enough to be a clone.";
}

/** @param {Table} table */
function columnsOf(table) {
  const names = [...new Set([table.nameColumn, ...LEADING_COLUMNS[table.noun], ...table.columns.keys()])];
  return names.flatMap((name) => table.columns.get(name) ?? []);
}

export class Listing {
  /** @param {Table} table */
  constructor(table) {
    this.table = table;
    this.limit = PAGE_ROWS;
    this.columns = columnsOf(table).map((column) => {
      const filters = filtersOf(table, column).map((filter) => ({
        ...filter,
        box: Object.assign(filter.control(), { ariaLabel: filter.label }),
      }));
      const sorter = button(
        headingOf(table, column.name),
        () => this.sortBy(column),
        `Sort by ${column.name}`,
      );
      const heading = element("th", { className: column.kind }, sorter);
      const controls = element("td", { className: column.kind }, ...filters.map(({ box }) => box));
      const isMinor =
        MINOR_COLUMNS[table.noun].test(column.name) || column.values.every((value) => value === null);
      return { name: column.name, filters, heading, controls, isMinor };
    });
    this.find = Object.assign(textBox("find", HINTS[table.noun]), { size: 28 });
    this.everyColumn = element("input", {
      type: "checkbox",
      onchange: () => drift({ columns: this.everyColumn.checked ? "all" : null }),
    });
    this.tally = element("p", { role: "status" });
    this.body = element("tbody");
    this.more = button("Show more", () => this.extend());
    const head = element(
      "thead",
      {},
      element("tr", {}, ...this.columns.map(({ heading }) => heading)),
      element("tr", { className: "filters" }, ...this.columns.map(({ controls }) => controls)),
    );
    this.grid = element("table", {}, head, this.body);
    const toolbar = element(
      "div",
      { className: "toolbar" },
      labelled("Find", this.find),
      labelled("All columns", this.everyColumn),
      button("Clear filters", () => go(afresh({ table: setting("table") }))),
      Object.assign(
        button("Save TSV", () => saveTsv(table, this.matching())),
        { className: "last" },
      ),
    );
    const scroll = element(
      "div",
      { className: "scroll", tabIndex: 0 },
      this.grid,
      element("p", { className: "screen-only" }, this.more),
    );
    this.root = table.rows.length
      ? element("section", { className: "listing" }, toolbar, this.tally, scroll)
      : remark(whyEmpty(table));
  }

  /** Text ascends at first, and numbers descend. @param {Column} column */
  sortBy({ name, kind }) {
    const descends = setting("sort") === name ? !setting("descending") : kind !== "text";
    go({ sort: name, descending: descends ? "1" : null });
  }

  extend() {
    this.limit *= 3;
    this.update();
  }

  activeFilters() {
    return this.columns.flatMap(({ filters }) => filters).filter(({ key }) => setting(key)?.trim());
  }

  /** The rows that pass every filter, in order. Missing values come last either way. */
  matching() {
    const tests = this.activeFilters().map(({ key, test }) => test(setting(key) ?? ""));
    tests.push(queryTest(this.table, setting("find") ?? ""));
    const rows = this.table.rows.filter((row) => tests.every((passes) => passes(row)));
    const values = this.table.columns.get(setting("sort") ?? "")?.values;
    if (!values) return rows;
    const sign = setting("descending") ? -1 : 1;
    return rows.sort(
      (one, other) =>
        (values[one] === null || values[other] === null ? 1 : sign) *
        compareValues(values[one], values[other]),
    );
  }

  /** Makes the table agree with the address. On paper it has all its rows, and is shrunk to fit. */
  update(isPrinting = false) {
    const { table } = this;
    const active = this.activeFilters();
    this.everyColumn.checked = setting("columns") === "all";
    for (const { key, box } of [
      { key: "find", box: this.find },
      ...this.columns.flatMap(({ filters }) => filters),
    ]) {
      if (box.value !== (setting(key) ?? "")) box.value = setting(key) ?? "";
      box.classList.toggle("set", setting(key) !== null);
    }
    for (const { name, heading, controls, filters, isMinor } of this.columns) {
      heading.hidden = controls.hidden =
        isMinor && !this.everyColumn.checked && !filters.some((filter) => active.includes(filter));
      heading.ariaSort = setting("sort") !== name ? null : setting("descending") ? "descending" : "ascending";
    }
    const rows = this.matching();
    const shown = this.columns.filter(({ heading }) => !heading.hidden);
    const lines = isPrinting ? rows : rows.slice(0, this.limit);
    fill(
      this.body,
      lines.map((row) => element("tr", {}, ...shown.map(({ name }) => tableField(table, name, row)))),
    );
    this.more.hidden = lines.length === rows.length;

    const conditions = [{ key: "find", label: "find" }, ...active].filter(({ key }) => setting(key));
    const terms = conditions.map(({ key, label }) => `${label}: ${setting(key)}`).join("; ");
    const all = countOf(table.rows.length, table.noun);
    this.tally.textContent = terms
      ? `${rows.length ? numberText(rows.length) : "None"} of ${all} match (${terms})`
      : all;
    if (isPrinting) this.grid.style.setProperty("--fit", `${Math.min(PAPER.width / this.naturalWidth(), 1)}`);
  }

  naturalWidth() {
    this.grid.style.width = "auto";
    const width = this.grid.offsetWidth;
    this.grid.style.width = "";
    return width;
  }
}
