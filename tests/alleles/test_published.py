"""Real allele counts of an ovarian cancer, against the published calls."""

import numpy as np
from benchmarks.published_alleles import compare


def test_minor_copy_numbers_agree_with_the_published_ones(real_data):
    rows = compare(real_data / "scdna" / "ov2295_alleles", 1, ["chr13", "chr18", "chr21"])
    assert np.average(rows["agrees"], weights=rows["bins"]) > 0.98
