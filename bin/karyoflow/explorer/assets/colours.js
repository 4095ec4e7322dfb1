// Colours. Those of the data are integers as a canvas holds them, and are the same in both themes.

import { sample } from "explorer/unpacking.js";

export const THEMES = {
  light: { paper: "#ffffff", ink: "#1f2430", muted: "#5f6774", line: "#d9dde3", accent: "#1a62b3" },
  dark: { paper: "#16191f", ink: "#e4e7ec", muted: "#9ea7b5", line: "#394150", accent: "#7db7ff" },
};

/** @type {(channels: ArrayLike<number>) => number} */
const packed = (channels) => (255 << 24) | (channels[2] << 16) | (channels[1] << 8) | channels[0];

/** @param {number} colour */
const channelsOf = (colour) => [0, 8, 16].map((shift) => (colour >> shift) & 255);

/** @param {string} hex Such as `#1b9e77`. */
export const fromHex = (hex) =>
  packed([1, 3, 5].map((place) => Number.parseInt(hex.slice(place, place + 2), 16)));

/** @param {number} colour */
export const toHex = (colour) =>
  `#${channelsOf(colour)
    .map((channel) => channel.toString(16).padStart(2, "0"))
    .join("")}`;

/** The colour a share of the way along some evenly spaced ones. @type {(colours: number[], share: number) => number} */
export function blend(colours, share) {
  const place = share * (colours.length - 1);
  const [low, high] = [Math.floor(place), Math.ceil(place)].map((index) => channelsOf(colours[index]));
  return packed(low.map((channel, index) => Math.round(channel + (high[index] - channel) * (place % 1))));
}

/** From 0 for black to 1 for white. @param {number} colour */
function brightness(colour) {
  const [red, green, blue] = channelsOf(colour);
  return (0.299 * red + 0.587 * green + 0.114 * blue) / 255;
}

/** The colour of text on a background. @param {number} colour */
export const inkOn = (colour) => (brightness(colour) < 0.55 ? "#ffffff" : THEMES.light.ink);

/** Where there is nothing to show. */
export const BLANK = fromHex("#ffffff");

/** A colour for marks on the page itself, lightened if it would vanish on a dark one. @type {(hex: string, theme: typeof THEMES.light) => string} */
export function visible(hex, theme) {
  const lack = 0.6 - brightness(fromHex(hex));
  return theme === THEMES.dark && lack > 0 ? toHex(blend([fromHex(hex), BLANK], lack * 1.2)) : hex;
}

const { copies, shades, balances } = sample.palette;
const COPIES = new Int32Array(copies.length / 3).map((_, shade) => packed(copies.subarray(3 * shade)));
const BALANCES = balances.map(({ colour }) => fromHex(colour));
const FROM_B_TO_A = BALANCES.slice(0, 5).reverse();
const FRACTIONS = new Int32Array(101).map((_, percent) => blend(FROM_B_TO_A, percent / 100));

/** @param {number} copies */
export const copyColour = (copies) =>
  copies >= 0 ? COPIES[Math.min(Math.round(copies * shades), COPIES.length - 1)] : BLANK;

/** @param {number} balance */
export const balanceColour = (balance) => (balance >= 0 ? BALANCES[balance] : BLANK);

/** @param {number} share */
export const fractionColour = (share) => (share >= 0 ? FRACTIONS[Math.round(share * 100)] : BLANK);

/** An event's kind has the colour of a typical call of that kind. @param {string} kind */
export function kindColour(kind) {
  const typical = new Map(Object.entries({ deletion: 0, loss: 1, gain: 4, amplification: 8 })).get(kind);
  return toHex(typical === undefined ? BALANCES[kind === "loh" ? 0 : 1] : copyColour(typical));
}

/** @param {string} name */
export const cloneColour = (name) => sample.groups.find((group) => group.name === name)?.colour ?? "#8a8f98";
