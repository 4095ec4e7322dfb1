// The clones' relations in the tree.

import { asListItem, clones } from "explorer/tables.js";
import { sample } from "explorer/unpacking.js";

/** @type {(clade: Clade) => Clade[][]} */
const pathsFrom = (clade) =>
  clade.children.length ? clade.children.flatMap(pathsFrom).map((path) => [clade, ...path]) : [[clade]];

/** The nodes from the root to each clone, by the clone's row and in the order of the tree's leaves. */
const paths = new Map(
  (sample.tree ? pathsFrom(sample.tree) : []).flatMap((path) => {
    const clone = clones.rowByName.get(path[path.length - 1].name);
    return clone === undefined ? [] : [[clone, path]];
  }),
);

export const clonesInTreeOrder = [...paths.keys()];

/** The branches that lead to a clone and not to another. @type {(clone: number, other: number) => Clade[]} */
const branchesApart = (clone, other) =>
  (paths.get(clone) ?? []).filter((node) => !paths.get(other)?.includes(node));

const sisters = new Map(Object.entries(sample.sisters));

/** The row of the closest relative of an event's clones, such as `B,C`. @param {string} clade */
export const sisterOfClade = (clade) => clones.rowByName.get(sisters.get(clade) ?? "");

/** The row of a clone's closest relative. @param {string} name */
export const sisterOf = (name) => sisterOfClade(asListItem(name));

/** @type {(clone: number, other: number) => boolean} */
export const doubledApart = (clone, other) => branchesApart(clone, other).some((node) => node.doubled);
