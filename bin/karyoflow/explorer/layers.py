"""Counts, calls and alleles of cells and clones, over the unmasked bins. Each layer is read once."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from joblib import Parallel, delayed

from karyoflow.explorer.packing import CELL_SCALE, CLONE_SCALE
from karyoflow.explorer.resolution import allele_windows, close_ups, count_windows
from karyoflow.exports.folder import MAX_THREADS
from karyoflow.readout.alleles import READ_LAYERS, balance
from karyoflow.readout.runs import Runs
from karyoflow.readout.sample import Sample
from karyoflow.readout.tables import stretches
from karyoflow.readout.windows import Windows, ratio
from karyoflow.store.chunks import cell_blocks
from karyoflow.store.schema import NO_CALL


class Layers:
    """Reads a sample's matrices into the shapes that assets/sources.js draws from."""

    def __init__(self, sample: Sample, threads: int) -> None:
        self.sample, self.threads = sample, min(threads, MAX_THREADS)
        self.bins = Windows(sample)
        self.members = [sample.members(clone) for clone in sample.clones]

    def each_block[Read](self, read: Callable[[slice], Read]) -> Iterator[Read]:
        pool = Parallel(self.threads, backend="threading", return_as="generator")
        return pool(map(delayed(read), cell_blocks(len(self.sample.obs))))

    def totals[Read](
        self, matrix: Any, reduce: Callable[[slice, np.ndarray], Read]
    ) -> tuple[list[Read], np.ndarray]:
        """What `reduce` makes of each block of a matrix, and each clone's sum, (clones, unmasked bins)."""

        def read(rows: slice) -> tuple[Read, dict[int, np.ndarray]]:
            block = matrix[rows]
            present = {clone: cells[rows] for clone, cells in enumerate(self.members) if cells[rows].any()}
            sums = {clone: block[cells].sum(axis=0, dtype=np.uint32) for clone, cells in present.items()}
            return reduce(rows, block), sums

        reduced, pooled = [], np.zeros((len(self.members), len(self.sample.var)), np.int64)
        for of_block, sums in self.each_block(read):
            reduced.append(of_block)
            for clone, counts in sums.items():
                pooled[clone] += counts
        return reduced, pooled[:, self.bins.usable]

    def counts(self) -> dict[str, Any]:
        """Counts over those that one copy should yield by depth, GC and mappability."""
        sample, usable = self.sample, self.bins.usable
        windows = count_windows(sample)
        places, strata = close_ups(sample, windows), windows.strata(sample.expectation)
        expectation = sample.expectation.subset(bins=usable)

        def measure(rows: slice, counts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
            coarse = ratio(windows.sum(counts), expectation.curve[rows] @ strata)
            fine = [np.empty(0)]
            for cell, first, stop in places[places["cell"].between(rows.start, rows.stop - 1)].to_numpy():
                expected = expectation.at(cell, np.arange(first, stop))
                fine.append(ratio(counts[cell - rows.start, usable[first:stop]], expected))
            return CELL_SCALE.encode(coarse), CELL_SCALE.encode(np.concatenate(fine))

        def per_copy(cells: np.ndarray | slice) -> np.ndarray:
            return expectation.curve[cells].sum(axis=0)[expectation.stratum] * expectation.weight[0]

        measured, pooled = self.totals(sample.X, measure)
        coarse, fine = map(np.concatenate, zip(*measured, strict=True))
        expected = np.reshape([per_copy(cells) for cells in self.members], pooled.shape)
        return {
            "weight": per_copy(slice(None)).astype(np.float32),
            "windows": windows.first.astype(np.int32),
            "cells": {"levels": coarse, "steps": CELL_SCALE.steps},
            "clones": {"levels": CLONE_SCALE.encode(ratio(pooled, expected)), "steps": CLONE_SCALE.steps},
            "closeUps": {"places": places.to_numpy().tolist(), "levels": fine},
        }

    def calls(self) -> dict[str, Any]:
        sample = self.sample
        layers = ["state", "haplotype_a"] if sample.has_alleles else ["state"]

        def of_cells(rows: slice) -> np.ndarray:
            return self.runs(*(sample.cell_runs(rows, layer) for layer in layers))

        return {
            "cells": np.concatenate(list(self.each_block(of_cells))),
            "clones": self.runs(*(sample.runs_of(sample.varm[f"clone_{layer}"].T) for layer in layers)),
        }

    def runs(self, state: Runs, *haplotype_a: Runs) -> np.ndarray:
        """Stretches of equal calls, row after row, (runs, 4): bins, copies, copies of A, and `Balance`.

        The normal genome changes only between contigs, and so ends no stretch of its own.
        """
        _, first, length, (copies, *alleles) = stretches(self.bins, state, *haplotype_a)
        of_a = alleles[0] if alleles else np.full_like(copies, NO_CALL)
        normal = self.sample.var["normal_state"].to_numpy()[self.bins.usable[first]]
        return np.column_stack([length, copies, of_a, balance(copies, of_a, normal)]).astype(np.int32)

    def allele_reads(self) -> dict[str, Any]:
        """The reads of both haplotypes: the cells' in wide windows, and the clones' in single bins."""
        windows = allele_windows(self.sample)
        reads: dict[str, Any] = {"windows": windows.first.astype(np.int32), "cells": [], "clones": []}
        for layer in READ_LAYERS:
            cells, clones = self.totals(self.sample.layers[layer], lambda _, block: windows.sum(block))
            reads["cells"].append(np.concatenate(cells, dtype=np.uint32, casting="unsafe"))
            reads["clones"].append(clones.astype(np.uint32))
        return reads
