// The state of the page. It lives in the address, so a view can be shared and survives a reload.

import { element } from "explorer/dom.js";

const DISPLAY_KEYS = ["group", "colour", "order", "profiles", "theme"]; // These stay when a link leads elsewhere.
const SETTLING_MS = 200; // Browsers limit how often a page may write its address.

let state = new URLSearchParams(location.hash.slice(1));
let redraw = () => {};
let pendingWrite = 0;
let pendingFrame = 0;

/** @param {string} key */
export const setting = (key) => state.get(key);

/** @param {() => void} listener */
export function follow(listener) {
  redraw = listener;
  addEventListener("hashchange", () => {
    clearTimeout(pendingWrite);
    state = new URLSearchParams(location.hash.slice(1));
    listener();
  });
  listener();
}

/** @param {Changes} changes */
function changed(changes) {
  const next = new URLSearchParams(state);
  for (const [key, value] of Object.entries(changes)) {
    if (value === null || value === "") next.delete(key);
    else next.set(key, value);
  }
  return next;
}

/** Colons and commas are left as they are, to keep coordinates readable. @param {URLSearchParams} parameters */
const fragment = (parameters) => `#${parameters}`.replaceAll("%3A", ":").replaceAll("%2C", ",");

/** A step that the Back button undoes. @param {Changes} changes */
export function go(changes) {
  clearTimeout(pendingWrite);
  history.replaceState(null, "", fragment(state));
  state = changed(changes);
  history.pushState(null, "", fragment(state));
  redraw();
}

/** One of many small steps, as in dragging or typing. @param {Changes} changes */
export function drift(changes) {
  state = changed(changes);
  clearTimeout(pendingWrite);
  pendingWrite = setTimeout(() => history.replaceState(null, "", fragment(state)), SETTLING_MS);
  cancelAnimationFrame(pendingFrame);
  pendingFrame = requestAnimationFrame(redraw);
}

/** The changes that leave the present view for another. @param {Changes} target @returns {Changes} */
export function afresh(target) {
  const dropped = [...state.keys()].filter((key) => !DISPLAY_KEYS.includes(key));
  return { ...Object.fromEntries(dropped.map((key) => [key, null])), ...target };
}

/** A link to a change of the present view. @type {(changes: Changes, ...content: Content[]) => HTMLAnchorElement} */
export const changeLink = (changes, ...content) =>
  element("a", { href: fragment(changed(changes)) }, ...content);

/** A link to another view. @type {typeof changeLink} */
export const link = (target, ...content) => changeLink(afresh(target), ...content);
