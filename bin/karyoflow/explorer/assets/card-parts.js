// What the cards beside the figure are made of.

import { changeLink, link } from "explorer/address.js";
import { kindColour } from "explorer/colours.js";
import { element, paragraph, swatch } from "explorer/dom.js";
import { eventTitle } from "explorer/events.js";
import { fieldContent, headingOf, linkTo } from "explorer/fields.js";
import { showing } from "explorer/genome.js";
import { countOf } from "explorer/numbers.js";
import { clones, events } from "explorer/tables.js";

/** @typedef {import("explorer/tables.js").Table} Table */

const LISTED_EVENTS = 12;
const BRIEF_LENGTH = 12; // Longer names of clones would crowd out the event's.

/** @type {(title: string, ...content: Content[]) => HTMLElement} */
export const card = (title, ...content) =>
  element("section", { className: "card", ariaLabel: title }, element("h2", {}, title), ...content);

/** Ends a selection, and stays in place. @type {(key: string, span: Span) => HTMLElement} */
export const closer = (key, span) =>
  Object.assign(changeLink({ [key]: null, ...showing(span) }, "×"), {
    className: "close",
    ariaLabel: "Close",
  });

/** Those without a value are left out. @param {Record<string, Content>} entries */
export function facts(entries) {
  const known = Object.entries(entries).filter(([, value]) => value);
  return element(
    "dl",
    {},
    ...known.flatMap(([name, value]) => [element("dt", {}, name), element("dd", {}, value)]),
  );
}

/** @type {(headings: string[], rows: Content[][]) => HTMLElement} */
export function grid(headings, rows) {
  const lines = rows.map((row) => element("tr", {}, ...row.map((field) => element("td", {}, field))));
  const head =
    headings.length > 0 &&
    element("thead", {}, element("tr", {}, ...headings.map((text) => element("th", {}, text))));
  return element("table", {}, head, element("tbody", {}, ...lines));
}

/** @type {(title: string, ...content: Content[]) => HTMLElement} */
export const folded = (title, ...content) =>
  element("details", {}, element("summary", {}, title), ...content);

/** @type {(table: Table, row: number) => HTMLElement} */
export function everyField(table, row) {
  const entries = [...table.columns.keys()].map((name) => [
    headingOf(table, name),
    fieldContent(table, name, row),
  ]);
  return folded("All columns", facts(Object.fromEntries(entries)));
}

/** @param {string} text */
export const subheading = (text) => element("h3", {}, text);

/** The first few of some events, with a link to the table for the rest. @type {(some: number[], filters: Changes) => Content} */
export function eventList(some, filters) {
  const rows = some
    .slice(0, LISTED_EVENTS)
    .map((event) => [
      element(
        "span",
        {},
        swatch(kindColour(events.text("kind", event))),
        linkTo(events, events.names[event]),
      ),
      eventTitle(event),
      element("span", { className: "muted unbroken" }, carriersInBrief(event)),
    ]);
  const rest =
    some.length > LISTED_EVENTS &&
    paragraph(link({ table: "events", ...filters }, `All ${countOf(some.length, "event")}`));
  return some.length > 0 && element("div", {}, grid([], rows), rest);
}

/** @param {number} event */
function carriersInBrief(event) {
  const names = events.list("clones", event);
  if (names.length > 1 && names.length === clones.rows.length) return "all";
  const listed = names.join(", ");
  return names.length > 3 || listed.length > BRIEF_LENGTH ? countOf(names.length, "clone") : listed;
}
