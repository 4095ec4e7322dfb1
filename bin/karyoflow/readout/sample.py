"""One sample's result, on disk or in memory, at any stage from `assemble` on."""

from functools import cached_property

import numpy as np
import pandas as pd
from anndata import AnnData

from karyoflow.errors import InputError
from karyoflow.genome.bins import Bins
from karyoflow.genome.genes import drivers_on
from karyoflow.model.expectation import Expectation, annotated_weight
from karyoflow.readout.runs import Runs
from karyoflow.store.parts import Parts
from karyoflow.store.schema import CONTROL_REASONS, CURATED_OUT, FORMAT_VERSION, NO_CALL
from karyoflow.store.upgrades import complete_events

ASSUMED_PLOIDY = 2.0  # A cell with no estimate of its own is shown on this scale.
PASSED, REPLICATING, DOUBLET, FAILED = "Passed", "Replicating", "Doublet", "Failed"
EXCLUDED, CONTROL = "Excluded", "Control"  # A person decides these two, in --curated and in the sheet.
FATES = PASSED, REPLICATING, DOUBLET, EXCLUDED, CONTROL, FAILED


class Sample:
    """The slots of a result, and what follows from them directly."""

    def __init__(self, source: Parts | AnnData) -> None:
        if "gc_curve" not in source.obsm:
            raise InputError("Expected a result of karyoflow, such as OUTDIR/SAMPLE/SAMPLE.h5ad.")
        version = source.uns.get("karyoflow", {}).get("format_version", FORMAT_VERSION)
        if version != FORMAT_VERSION:
            raise InputError(
                f"This result has format version {version} and this karyoflow reads {FORMAT_VERSION}. "
                f"Use karyoflow {source.uns['karyoflow']['version']}, which wrote it."
            )
        self.obs: pd.DataFrame = source.obs
        self.var: pd.DataFrame = source.var
        self.obsm = dict(source.obsm)
        self.varm = source.varm
        self.uns = source.uns
        self.layers = source.layers
        self.X = source.X
        self.name = str(self.uns["sample"])
        self.has_calls = "clones" in self.uns
        self.has_alleles = "clone_haplotype_a" in self.varm
        self._runs: dict[tuple[str, int], Runs] = {}

    @cached_property
    def bins(self) -> Bins:
        return Bins.of(self.var, self.uns)

    @cached_property
    def called_bp(self) -> np.ndarray:
        """The width of each bin, or 0 if it is masked."""
        return self.bins.width * ~self.var["masked"].to_numpy(bool)

    @cached_property
    def chromosomes(self) -> list[str]:
        return self.bins.names.tolist()

    @cached_property
    def bin_size(self) -> int:
        return self.bins.bin_bp

    @cached_property
    def expectation(self) -> Expectation:
        """The fragments that one copy should yield by depth, GC and mappability.

        The bias that `call` fits is left out, so that raw counts can contradict the calls.
        """
        weight = self.var["annotated_weight"].to_numpy() if "annotated_weight" in self.var else None
        if weight is None:  # Release 0.1.0 did not store it.
            weight = annotated_weight(self.bins) * ~self.var["masked"].to_numpy(bool)
        per_copy = self.obsm["gc_curve"] / self.ploidy[:, None]
        return Expectation.without_libraries(per_copy, self.bins.gc, weight)

    @cached_property
    def ploidy(self) -> np.ndarray:
        estimated = self.obs["ploidy"] if self.has_calls else self.obs["given_ploidy"]
        return estimated.where(estimated > 0, ASSUMED_PLOIDY).to_numpy(np.float32)

    @cached_property
    def fate(self) -> np.ndarray:
        """Each cell's entry of `FATES`."""
        reason = self.obs["qc_reason"].to_numpy(str)
        flags = {
            EXCLUDED: reason == CURATED_OUT,
            CONTROL: np.isin(reason, list(CONTROL_REASONS.values())),
            PASSED: self.obs["qc_pass"].to_numpy(bool),
            REPLICATING: self.obs["is_s_phase"].to_numpy(bool),
            DOUBLET: self.obs["is_doublet"].to_numpy(bool),
        }
        return np.select(list(flags.values()), list(flags), FAILED)

    @cached_property
    def n_cells(self) -> int:
        """Control wells are rows of the result, but no cells."""
        return int(np.sum(self.fate != CONTROL))

    @cached_property
    def clone(self) -> np.ndarray:
        """Each cell's clone, or an empty name."""
        if not self.has_calls:
            return np.full(len(self.obs), "")
        return self.obs["clone"].astype(object).where(self.obs["clone"].notna(), "").to_numpy(str)

    @cached_property
    def clones(self) -> list[str]:
        """Clone names, largest first."""
        return list(self.uns["clones"]["clone"]) if self.has_calls else []

    @cached_property
    def genes(self) -> pd.DataFrame:
        """gene, chr, start, end, in genome order: those of `--genes`, or else the built-in drivers."""
        return self.uns["genes"] if self.has_own_genes else self.drivers.drop(columns="role")

    @property
    def has_own_genes(self) -> bool:
        return "genes" in self.uns

    @cached_property
    def drivers(self) -> pd.DataFrame:
        return drivers_on(self.bins)

    @cached_property
    def events(self) -> pd.DataFrame:
        return complete_events(self.uns)

    @cached_property
    def normals(self) -> pd.DataFrame:
        """`files`, `samples` and `cells` of the panel of normals, with no row if there was none."""
        panel = self.uns.get("panel", {})
        return pd.DataFrame({name: panel.get(name, []) for name in ("files", "samples", "cells")})

    def column(self, name: str) -> pd.Series:
        """The column of the cell table that a user asks for."""
        if name not in self.obs:
            raise InputError(f"No column {name!r} in {self.name}. It has {', '.join(self.obs)}.")
        return self.obs[name]

    def runs_of(self, calls: np.ndarray) -> Runs:
        """From any rows of calls, (rows, bins)."""
        return Runs.of(calls, self.called_bp == 0, self.bins.contig)

    def cell_runs(self, rows: slice, layer: str = "state") -> Runs:
        """The calls of one of `cell_blocks`. They are small, and are kept for the next reader."""
        if layer not in self.layers:
            raise InputError(f"This needs the layer {layer!r} of {self.name}. Read it too, or give a path.")
        if (layer, rows.start) not in self._runs:
            self._runs[layer, rows.start] = self.runs_of(self.layers[layer][rows])
        return self._runs[layer, rows.start]

    def ran(self, stage: str) -> bool:
        """Whether the network of `denoise` or `cluster` was trained."""
        return stage in self.uns and not self.uns[stage]["skipped"]

    def typical(self, column: str) -> float:
        """The median over the cells that passed, or over all if none did."""
        passed = self.fate == PASSED
        return float(self.obs[column][passed if passed.any() else self.fate != CONTROL].dropna().median())

    def members(self, clone: str) -> np.ndarray:
        """The cells whose pooled counts gave the clone's calls, as a mask."""
        return (self.clone == clone) & (self.fate == PASSED)

    def clone_state(self, clone: str) -> np.ndarray:
        """Integer copy number, (bins,); -1 where there is no call."""
        return self.varm["clone_state"][:, self.clones.index(clone)]

    def clone_haplotype_a(self, clone: str) -> np.ndarray:
        """Copies of haplotype A, (bins,); -1 where there is no allele call."""
        if not self.has_alleles:
            return np.full(len(self.var), NO_CALL, np.int16)
        return self.varm["clone_haplotype_a"][:, self.clones.index(clone)]

    def baseline(self, clone: str) -> np.ndarray:
        """The clone's median copy number, but at least 2, halved where the normal genome has one, (bins,)."""
        state, normal = self.clone_state(clone), self.var["normal_state"].to_numpy()
        paired = state[(state >= 0) & (normal == 2)]
        return normal * (max(np.quantile(paired, 0.5, method="lower") / 2, 1) if len(paired) else 1)

    def require_calls(self) -> None:
        if not self.has_calls:
            raise InputError(f"{self.name} has no clones or calls yet. Run it through the stage `call`.")

    def require_alleles(self) -> None:
        self.require_calls()
        if not self.has_alleles:
            reasons = list(self.uns.get("alleles", {}).get("warnings", [])) or ["Run it with --snps."]
            raise InputError(f"{self.name} has no allele calls. {' '.join(reasons)}")

    def require_genes(self) -> None:
        if self.genes.empty:
            raise InputError(f"{self.name} holds no genes. Run it with --genes of its genome.")
