"""The loci of antigen receptors, which every B and T cell rearranges in its own way."""

import numpy as np
import pandas as pd

from karyoflow.genome.bins import Bins

# IGK, TRG, TRB, TRA with TRD, IGH and IGL, from the first to the last of Ensembl's gene segments.
LOCI = {
    "hg19": [
        ("2", 89_156_674, 90_274_235), ("7", 38_279_181, 38_407_770), ("7", 141_999_017, 142_511_084),
        ("14", 22_089_991, 23_021_097), ("14", 106_053_226, 107_288_019), ("22", 22_380_474, 23_265_203),
    ],
    "hg38": [
        ("2", 88_857_161, 90_235_370), ("7", 38_239_580, 38_368_169), ("7", 142_299_177, 142_813_399),
        ("14", 21_621_838, 22_552_156), ("14", 105_583_731, 106_879_812), ("22", 22_026_076, 22_923_034),
    ],
}  # fmt: skip


def in_receptor_loci(bins: Bins) -> np.ndarray:
    """Whether each bin overlaps one."""
    loci = pd.DataFrame(LOCI.get(bins.assembly, []), columns=["chr", "start", "end"])
    return bins.within(loci.assign(chr=loci["chr"].map(bins.match(loci["chr"]))))
