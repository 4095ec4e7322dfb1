"""MEDICC2's input: the clones and the normal genome on the same segments, 0-based and half-open.

The normal genome is written out because the root that MEDICC2 assumes has two copies of a man's X.
"""

import re
from pathlib import Path

import numpy as np
import pandas as pd

from karyoflow.exports.text import inert, write_table
from karyoflow.model.haplotypes import haplotype_b
from karyoflow.progress import log
from karyoflow.readout.sample import Sample

MAX_COPIES = 8  # This is the size of its alphabet.
ROOT = "diploid"  # This is its default --normal-name.
MISSING_TO_PANDAS = re.compile(r"#?N/?A( N/A)?|<NA>|n/a|NaN|nan|NULL|null|None|1\.#(IND|QNAN)")
# A clone with fewer allele calls than this, against the best, would cost all too much.
MIN_CALLED_SHARE = 0.5


def taxon_names(clones: list[str]) -> dict[str, str]:
    """What MEDICC2's files and the Newick tree call each clone: its own name, unless that would be misread.

    MEDICC2 knows the root and the ancestors by their names, and reads its table with pandas' defaults.
    """
    taxa: dict[str, str] = {}
    for clone in clones:
        taxon = clone.replace("internal", "Internal")
        if taxon == ROOT or MISSING_TO_PANDAS.fullmatch(taxon) or inert(taxon) != taxon:
            taxon = f"clone_{taxon}"
        while taxon != clone and taxon in [*clones, *taxa.values()]:
            taxon += "_"
        taxa[clone] = taxon
    return taxa


def write_totals(sample: Sample, path: Path) -> None:
    state = np.column_stack([sample.var["normal_state"], sample.varm["clone_state"]])
    write_table(_shared_segments(sample, sample.clones, {"total_cn": state}), path)


def write_haplotypes(sample: Sample, path: Path) -> None:
    """MEDICC2 has no missing value, and would take a guess for an event. What has no call is left out."""
    normal, state = sample.var[["normal_state"]].to_numpy(), sample.varm["clone_state"]
    called = sample.varm["clone_haplotype_a"]
    calls = np.count_nonzero(called >= 0, axis=0)
    is_kept, clones = calls >= MIN_CALLED_SHARE * calls.max(), np.array(sample.clones)
    if not is_kept.all():
        log.warning(
            "%s leaves out clone %s, for too few allele calls.", path.name, ", ".join(clones[~is_kept])
        )

    # A deletion and a chromosome without a partner need no SNPs.
    a = np.where((state == 0) | (normal == 1), state, called)
    a, state = np.hstack([normal.clip(max=1), a[:, is_kept]]), np.hstack([normal, state[:, is_kept]])
    copies = {"cn_a": a, "cn_b": haplotype_b(state, a)}
    write_table(_shared_segments(sample, clones[is_kept].tolist(), copies), path)


def _shared_segments(sample: Sample, clones: list[str], columns: dict[str, np.ndarray]) -> pd.DataFrame:
    """Each column is (bins, the root and `clones`). Segments cross masked bins, and stop at any -1."""
    usable = ((sample.var["normal_state"] > 0) & ~sample.var["masked"]).to_numpy()
    bins, copies = sample.var[usable], np.stack(list(columns.values()), axis=-1)[usable].clip(max=MAX_COPIES)
    by_bin = np.column_stack([bins["chr"].cat.codes, *copies.transpose(2, 0, 1)])
    opens = np.diff(by_bin, axis=0, prepend=-1).any(axis=1)
    is_called = (by_bin >= 0).all(axis=1)
    first, last = opens & is_called, np.roll(opens, -1) & is_called
    shared = {
        "chrom": bins["chr"].array[first],
        "start": bins["start"].to_numpy()[first] - 1,
        "end": bins["end"].to_numpy()[last],
    }
    taxa = taxon_names(sample.clones)
    return pd.concat(
        pd.DataFrame({"sample_id": name, **shared, **dict(zip(columns, copies[first, row].T, strict=True))})
        for row, name in enumerate([ROOT, *(taxa[clone] for clone in clones)])
    )
