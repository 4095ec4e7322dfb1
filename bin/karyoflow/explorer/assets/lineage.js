// The clones' relations in the tree.

import { clones } from "explorer/tables.js";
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
export const branchesApart = (clone, other) =>
  (paths.get(clone) ?? []).filter((node) => !paths.get(other)?.includes(node));

/**
 * The closest relative of a clone or a clade: of the clones that split from it last, the fewest events away.
 * @param {number[]} clade
 * @returns {number | undefined} Undefined if there is no other clone.
 */
export function sisterOf(clade) {
  const relatives = clones.rows
    .filter((clone) => !clade.includes(clone))
    .map((clone) => ({
      clone,
      splits: branchesApart(clade[0], clone).length,
      events: branchesApart(clone, clade[0]).reduce((sum, node) => sum + node.events, 0),
    }));
  return relatives.sort((one, other) => one.splits - other.splits || one.events - other.events)[0]?.clone;
}

/** @type {(clone: number, other: number) => boolean} */
export const doubledApart = (clone, other) => branchesApart(clone, other).some((node) => node.doubled);
