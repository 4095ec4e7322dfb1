// Reads a place in any of the ways in which karyoflow's outputs and genome browsers write one.

import { bands, contigs, sizeOf, spanOn } from "explorer/genome.js";

const UNITS = new Map(Object.entries({ k: 1e3, m: 1e6, g: 1e9 }));
const POSITION = String.raw`(\d+(?:,\d{3})*(?:\.\d+)?) ?([kmg]?)(?:bp?)?`;
const BAND = String.raw`[pq](?:\d+(?:\.\d+)?)?`;
const FORMS = {
  range: new RegExp(String.raw`^(\S+?)(?: ?: ?| )${POSITION}(?:(?: ?- ?| |\.\.)${POSITION})?$`, "i"),
  // The empty groups stand for the units of a range. `3,000,001` is a number, and no place on chromosome 3.
  fields: /^(?!\d{1,3}(?:,\d{3})+$)([^\s,:]+),(\d+)(),(\d+)()$/,
  acrossContigs: /^(.+):([\d,]+)-(.+):([\d,]+)$/,
  bands: new RegExp(String.raw`^(\w+?)(${BAND})(?:-\1?(${BAND}))?$`, "i"),
};

/** @param {string} name */
const bare = (name) => name.toLowerCase().replace(/^(chromosome|chrom|chr)_?0*(?=.)/, "");

/** With or without `chr`, and in either case. @param {string} name */
export const findContig = (name) =>
  contigs.find((contig) => contig.name === name) ??
  contigs.find((contig) => [bare(contig.name), bare(contig.label)].includes(bare(name)));

/** @type {(digits: string, unit?: string) => number} */
const bases = (digits, unit = "") =>
  Math.round(Number(digits.replaceAll(",", "")) * (UNITS.get(unit.toLowerCase()) ?? 1));

/**
 * @param {string} given
 * @returns {Span | string | null} The place, or what is wrong with it, or null if the text is no place at all.
 */
export function parsePlace(given) {
  const text = given
    .trim()
    .replace(/\s+/g, " ")
    .replace(/[\u2010-\u2015\u2212]/g, "-");
  const contig = findContig(text);
  if (contig) return { from: contig.from, to: contig.to };
  return parseBands(text) ?? parseAcrossContigs(text) ?? parseRange(text);
}

/** The place in a whole line of one of the output tables. @type {(line: string) => ReturnType<typeof parsePlace>} */
export function placeInLine(line) {
  const fields = line.trim().split(/\s/.test(line.trim()) ? /\s+/ : ",");
  const places = fields.map((_, first) => fields.slice(first, first + 3).join(" "));
  const spans = places.filter((place) => /^\S+ \d+ \d+$/.test(place)).map(parseRange);
  return fields.length > 3 ? (spans.find((span) => span !== null) ?? null) : null;
}

/** @param {string} text */
function parseRange(text) {
  const match = FORMS.fields.exec(text) ?? FORMS.range.exec(text);
  if (!match) return null;
  const [, name, first, firstUnit, last = first, lastUnit = firstUnit] = match;
  const contig = findContig(name);
  if (!contig) return text.includes(":") ? `This sample has no chromosome ${name}.` : null;
  // In `127.0-129.5 Mb` the unit is that of both ends, but not in `500000-2M`.
  const sharesUnit = !firstUnit && bases(first) <= bases(last);
  const [start, end] = [bases(first, sharesUnit ? lastUnit : firstUnit), bases(last, lastUnit)];
  if (start > end) return `${text} ends before it starts.`;
  const span = spanOn(contig, start, Math.max(end, 1));
  return sizeOf(span) > 0 ? span : `${text} lies beyond the bins of ${contig.name}.`;
}

/** @param {string} text */
function parseAcrossContigs(text) {
  const match = FORMS.acrossContigs.exec(text);
  const [left, right] = match ? [findContig(match[1]), findContig(match[3])] : [];
  if (!match || !left || !right) return null;
  const span = { from: spanOn(left, bases(match[2]), 0).from, to: spanOn(right, 0, bases(match[4])).to };
  return sizeOf(span) > 0 ? span : `${text} ends before it starts.`;
}

/** An arm, a band with its sub-bands, or the stretch from one band to another. @param {string} text */
function parseBands(text) {
  const match = FORMS.bands.exec(text);
  const contig = match && findContig(match[1]);
  if (!match || !contig) return null;
  if (!contig.bands.length) return "This sample's genome has no cytobands. Give coordinates or a gene.";
  const edges = [];
  for (const name of [match[2], match[3] ?? match[2]]) {
    const named = bands.filter((band) => band.contig === contig && band.name.startsWith(name.toLowerCase()));
    if (!named.length) return `${contig.name} has no band ${name}.`;
    edges.push(...named.flatMap((band) => [band.from, band.to]));
  }
  const span = { from: Math.min(...edges), to: Math.max(...edges) };
  return sizeOf(span) > 0 ? span : `${text} lies beyond the bins of ${contig.name}.`;
}
