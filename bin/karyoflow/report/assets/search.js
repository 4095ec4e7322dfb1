// The search box of a table of events. It hides the rows that do not match. events.py describes each row.

/** @typedef {ReturnType<typeof readRow>} Row */
/** @typedef {(row: Row) => boolean} Test */

const UNITS = { k: 1e3, m: 1e6 };
const REGION = /^(.+):([\d.]+)([km])?b?(?:-([\d.]+)([km])?b?)?$/;
const BAND = /^(\d+|x|y)[pq][\d.]*$/;

/**
 * Lower case, and with each coordinate in one piece: no commas in it, and no space before its unit.
 * @param {string} text
 */
function tidy(text) {
  return text
    .toLowerCase()
    .replace(/(?<=\d),(?=\d{3}(?!\d))/g, "")
    .replace(/(?<=\d)\s*[-\u2013]\s*(?=\d)/g, "-")
    .replace(/(?<=\d) (?=[km]b\b)|(?<=:) /g, "");
}

const wordsOf = (/** @type {string} */ text) => tidy(text).split(/[\s,]+/).filter(Boolean);
const inAnyOrder = (/** @type {string} */ text) => wordsOf(text).sort().join();
const bare = (/** @type {string} */ contig) => contig.toLowerCase().replace(/^chr/, "");

/** @param {HTMLTableRowElement} line */
function readRow(line) {
  const { place, clones, label, terms, names, bands } = JSON.parse(line.dataset.event ?? "");
  return {
    line,
    contig: bare(place[0]),
    start: Number(place[1]),
    end: Number(place[2]),
    clones: wordsOf(clones),
    carriers: [clones, label].map(inAnyOrder),
    terms: wordsOf(`${terms} ${names}`),
    names: wordsOf(names),
    bands: wordsOf(bands),
  };
}

/**
 * A unit at the end alone holds for both ends, as in "chr8:127.0-129.5 Mb".
 * @param {string[]} match of REGION
 * @returns {Test}
 */
function overlapping([, contig, first, firstUnit, last = first, lastUnit = firstUnit]) {
  const bases = (/** @type {string} */ number, /** @type {string} */ unit) =>
    Math.round(Number(number) * (unit === "k" || unit === "m" ? UNITS[unit] : 1));
  const [start, end] = [bases(first, firstUnit ?? lastUnit), bases(last, lastUnit)];
  return (row) => row.contig === bare(contig) && row.start <= end && row.end >= start;
}

/**
 * A gene or a kind may be typed in part, unless the word is a whole one: "CDKN" finds CDKN2A, but "MYC" not MYCN.
 * @param {string} word
 * @param {Row[]} rows
 * @param {string[]} clones
 * @returns {Test}
 */
function testFor(word, rows, clones) {
  if (clones.includes(word)) return (row) => row.clones.includes(word);
  if (BAND.test(word)) return (row) => row.bands.some((band) => band.startsWith(word));
  if (/^\d+-\d+$/.test(word)) return (row) => word === `${row.start}-${row.end}`;
  /** @type {Test} */
  const isWhole = (row) => row.terms.includes(word) || row.contig === bare(word);
  const region = REGION.exec(word);
  if (region) return (row) => isWhole(row) || overlapping(region)(row);
  return rows.some(isWhole) ? isWhole : (row) => row.names.some((name) => name.startsWith(word));
}

/**
 * Commas separate alternatives, and all words of one must match. But a list of clones, or any other entry of the
 * column "In", finds the events of just those clones.
 * @param {string} query
 * @param {Row[]} rows
 * @param {string[]} clones
 * @returns {Test}
 */
function search(query, rows, clones) {
  const words = wordsOf(query);
  if (!words.length) return () => true;
  /** @type {Test} */
  const hasCarriers = (row) => row.carriers.includes(inAnyOrder(query));
  const isList = words.every((word) => clones.includes(word)) || rows.some(hasCarriers);
  if (words.length > 1 && isList) return hasCarriers;
  const alternatives = tidy(query)
    .split(",")
    .map((part) => wordsOf(part).map((word) => testFor(word, rows, clones)))
    .filter((tests) => tests.length);
  return (row) => alternatives.some((tests) => tests.every((passes) => passes(row)));
}

for (const listing of document.querySelectorAll(".kf-listing")) {
  const [box] = listing.getElementsByTagName("input");
  const [tally] = listing.getElementsByTagName("output");
  const rows = [...listing.getElementsByTagName("tbody")[0].rows].map(readRow);
  const clones = wordsOf(listing.getAttribute("data-clones") ?? "");
  const update = () => {
    const matches = search(box.value, rows, clones);
    for (const row of rows) row.line.hidden = !matches(row);
    const found = rows.filter((row) => !row.line.hidden).length;
    const all = `${rows.length} event${rows.length === 1 ? "" : "s"}`;
    tally.value = box.value ? `${found} of ${all} found for \u201c${box.value}\u201d` : all;
  };
  box.oninput = update;
  update();
}
