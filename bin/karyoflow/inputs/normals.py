"""The result files of `--normals`: whether each can serve as a normal, and how its bins join a sample's."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import h5py
import numpy as np
import pandas as pd

from karyoflow.errors import InputError
from karyoflow.genome.bins import Bins
from karyoflow.genome.contigs import some
from karyoflow.genome.recognition import builds_differ, other_length, recognise_extents
from karyoflow.inputs.binning import last_bins
from karyoflow.store.parts import Parts
from karyoflow.store.reading import reading
from karyoflow.store.schema import FORMAT_VERSION


@dataclass(frozen=True)
class Normal:
    """An earlier result with euploid cells. Its counts stay on disk."""

    path: Path
    sample: str
    obs: pd.DataFrame
    var: pd.DataFrame
    bins: Bins

    @property
    def cells(self) -> np.ndarray:
        """Whether each cell is euploid and passed QC."""
        return (self.obs["qc_pass"] & self.obs["is_euploid"]).to_numpy(bool, na_value=False)

    @property
    def label(self) -> str:
        """How a message names it. Under Nextflow the path is a copy's, so the sample is named too."""
        return f"--normals {self.path} (sample {self.sample})"


def open_normals(paths: Sequence[Path]) -> list[Normal]:
    """The normals in these files, or the problems of all of them at once."""
    normals: list[Normal] = []
    problems: list[str] = []
    for path in paths:
        try:
            normal = open_normal(path)
            for other in normals:
                check_pair(normal, other)
            normals.append(normal)
        except InputError as error:
            problems += error.problems
    if problems:
        raise InputError(*problems)
    return normals


def open_normal(path: Path) -> Normal:
    not_a_result = f"--normals {path}: is not a result of karyoflow. Give OUTDIR/SAMPLE/SAMPLE.h5ad of a run."
    if not path.exists():
        raise InputError(f"--normals {path}: does not exist. Correct the path.")
    with reading(path):
        if not h5py.is_hdf5(path):
            raise InputError(not_a_result)
        with h5py.File(path, locking=False) as file:
            if "uns/karyoflow/format_version" not in file or "obsm/gc_curve" not in file:
                raise InputError(not_a_result)
            if not isinstance(counts := file.get("X"), h5py.Dataset) or counts.dtype.kind not in "ui":
                raise InputError(
                    f"--normals {path}: its raw counts were replaced. Give it as it was written."
                )
        with Parts(path) as stored:
            obs, var, uns = stored.obs, stored.var, stored.uns

    if (version := uns["karyoflow"]["format_version"]) != FORMAT_VERSION:
        raise InputError(
            f"--normals {path}: has format version {version}, and this karyoflow reads {FORMAT_VERSION}. "
            "Run that sample again with this release."
        )
    bins = Bins.of(var, uns)
    if "genome" not in uns.get("input", {}):  # Release 0.1.0 did not record the assembly.
        bins = replace(bins, assembly=recognise_extents(last_bins(bins), bins.bin_bp))
    normal = Normal(path, str(uns["sample"]), obs, var, bins)
    if "is_euploid" not in obs:
        raise InputError(
            f"{normal.label}: stopped before `call`, so its euploid cells are not known. "
            "Run it through `call`."
        )
    if not normal.cells.any():
        raise InputError(
            f"{normal.label}: has no euploid cell among the {obs['qc_pass'].sum():,} that passed QC. "
            "Leave it out."
        )
    return normal


def check_pair(normal: Normal, other: Normal) -> None:
    """Two files of a panel must hold different cells of one assembly."""
    if normal.obs["fragments"].equals(other.obs["fragments"]):
        raise InputError(f"{normal.label}: has the cells of {other.path}, which would count twice. Give one.")
    if len({normal.bins.assembly, other.bins.assembly} - {""}) > 1:
        raise InputError(
            f"{normal.label}: is of {normal.bins.assembly}, and {other.path} of {other.bins.assembly}. "
            "Give results of one assembly."
        )


def join_bins(normal: Normal, bins: Bins) -> np.ndarray:
    """For each bin of `normal`, the one of a sample's `bins` that it lies within, or -1."""
    theirs = normal.bins
    spelt = replace(bins, assembly=bins.assembly or theirs.assembly).match(theirs.rows)
    check_assembly(normal, bins, spelt)
    if not spelt:
        raise InputError(
            f"{normal.label}: has none of the input's contigs, {some(bins.rows)}; it has "
            f"{some(theirs.rows)}. Give results of the same genome."
        )
    places = normal.var[["start", "end"]].assign(chr=normal.var["chr"].astype(str).map(spelt))
    first, stop = bins.overlapping(places)
    overlaps, host = stop > first, first.clip(max=len(bins) - 1)
    nests = overlaps & (bins.start[host] <= theirs.start) & (theirs.end <= bins.end[host])
    host = np.where(nests, host, -1)

    touched = np.unique(first[overlaps])
    if not is_filled(host, theirs, bins).sum() > len(touched) / 2:
        raise InputError(
            f"{normal.label}: its bins of {theirs.bin_bp:,} bases cannot be joined into the input's of "
            f"{bins.bin_bp:,}. Give results with the same bins, or with finer ones that nest within them."
        )
    return host


def is_filled(host: np.ndarray, theirs: Bins, bins: Bins) -> np.ndarray:
    """Whether each of a sample's `bins` is covered whole by those of `theirs` that it is the `host` of."""
    return sum_into(host, theirs.width, len(bins)) >= bins.width - bins.missing


def sum_into(host: np.ndarray, values: np.ndarray, n_bins: int) -> np.ndarray:
    """The `values` of a normal's bins, added up in the sample's bins that hold them."""
    return np.bincount(host[host >= 0], values[host >= 0], n_bins)


def check_assembly(normal: Normal, bins: Bins, spelt: dict[str, str]) -> None:
    """Compare the assemblies by name, and by the lengths of the contigs where those are known."""
    theirs = normal.bins
    if len({theirs.assembly, bins.assembly} - {""}) > 1:
        raise InputError(
            f"{normal.label}: is of {theirs.assembly}, and the input of {bins.assembly}. "
            "Give results of the input's assembly."
        )
    lengths = dict(zip(bins.rows, bins.contig_lengths.tolist(), strict=True))
    ends_with_contigs = "reads_counted" in normal.obs  # A matrix's bins may stop short, or overhang.
    for contig, (start, end) in last_bins(theirs).items():
        length = lengths[spelt[contig]] if contig in spelt else 0
        if length and (start > length or (ends_with_contigs and end != length)):
            evidence = other_length(contig, end, length)
            raise InputError(builds_differ(normal.label, evidence, theirs.assembly, bins.assembly))
