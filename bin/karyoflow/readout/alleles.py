"""The balance of the haplotypes in a result, and the allele reads behind it."""

from enum import IntEnum

import numpy as np
import pandas as pd

from karyoflow.model.haplotypes import has_loh
from karyoflow.readout.sample import Sample
from karyoflow.store.chunks import cell_blocks
from karyoflow.store.schema import NO_CALL

READ_LAYERS = ("reads_a", "reads_b")


class Balance(IntEnum):
    """How the copies of a bin divide between the haplotypes."""

    ONLY_A = 0
    MORE_A = 1
    BALANCED = 2
    MORE_B = 3
    ONLY_B = 4
    NEITHER = 5


BALANCE_NAMES = {
    Balance.ONLY_A: "LOH, A kept",
    Balance.MORE_A: "More A",
    Balance.BALANCED: "Balanced",
    Balance.MORE_B: "More B",
    Balance.ONLY_B: "LOH, B kept",
    Balance.NEITHER: "Both lost",
}


def balance(state: np.ndarray, haplotype_a: np.ndarray, normal_state: np.ndarray) -> np.ndarray:
    """Values of `Balance`; -1 where there is no allele call, or the normal genome has no pair."""
    a, b = haplotype_a, state - haplotype_a
    cases = {
        NO_CALL: (a < 0) | (normal_state != 2),
        Balance.NEITHER: state == 0,
        Balance.ONLY_A: b == 0,
        Balance.ONLY_B: a == 0,
        Balance.MORE_A: a > b,
        Balance.MORE_B: a < b,
    }
    return np.select(list(cases.values()), list(map(np.int8, cases)), np.int8(Balance.BALANCED))


def clone_loh(sample: Sample, clone: str) -> np.ndarray:
    """`has_loh` of a clone, (bins,)."""
    normal_state = sample.var["normal_state"].to_numpy()
    return has_loh(sample.clone_state(clone), sample.clone_haplotype_a(clone), normal_state)


def leaves_loh(sample: Sample, events: pd.DataFrame) -> np.ndarray:
    """Which events are a copy-neutral LOH, or a loss that leaves one haplotype of two."""
    first, _ = sample.bins.overlapping(events)
    is_paired = sample.var["normal_state"].to_numpy().take(first, mode="clip") == 2
    is_loss_with_loh = (events["kind"] == "loss") & (events["minor_copy_number"] == 0) & is_paired
    return ((events["kind"] == "loh") | is_loss_with_loh).to_numpy()


def pooled_allele_reads(sample: Sample, span: slice = slice(None)) -> dict[str, np.ndarray]:
    """Each clone's reads of haplotypes A and B in the bins of `span`, (2, bins)."""
    members = {clone: sample.members(clone) for clone in sample.clones}
    pooled = {clone: np.zeros((2, len(sample.var.index[span])), np.int64) for clone in members}
    for haplotype, layer in enumerate(READ_LAYERS):
        for rows in cell_blocks(len(sample.obs)):
            reads = sample.layers[layer][rows, span]
            for clone, cells in members.items():
                pooled[clone][haplotype] += reads[cells[rows]].sum(axis=0, dtype=np.int64)
    return pooled
