from types import SimpleNamespace

import numpy as np
import pandas as pd
from hypothesis import given
from hypothesis import strategies as st

from karyoflow.genome.bins import Bins
from karyoflow.readout.runs import Runs
from karyoflow.readout.tables import segments
from karyoflow.readout.windows import Windows

SEEDS = st.integers(0, 2**32 - 1)


def sample_of(var):
    bins = Bins.of(var.assign(gc=np.nan, map=np.nan), {})
    return SimpleNamespace(var=var, bins=bins, chromosomes=list(bins.names))


def runs_of(state, var):
    return Runs.of(state, var["masked"].to_numpy(), sample_of(var).bins.contig)


def ragged_bins(rng):
    """Bins of any size, with gaps and masks, on three chromosomes."""
    rows = []
    for chromosome in ("2", "10", "X"):
        end = 0
        for _ in range(rng.integers(1, 15)):
            start = end + 1 + rng.choice([0, 0, 30])
            end = start + rng.integers(0, 20)
            rows.append((chromosome, start, end, len(rows) > 0 and rng.random() < 0.2))
    var = pd.DataFrame(rows, columns=["chr", "start", "end", "masked"])
    return var.assign(chr=pd.Categorical(var["chr"], ["2", "10", "X"]))


@given(SEEDS, st.integers(1, 100))
def test_windows_match_a_plain_groupby(seed, step):
    rng = np.random.default_rng(seed)
    var = ragged_bins(rng)
    state = rng.integers(-1, 4, (3, len(var))).astype(np.int16)
    usable = ~var["masked"]
    keys = [var["chr"][usable], (var["start"][usable] - 1) // step]
    groups = pd.DataFrame(state.T)[usable].groupby(keys, observed=True)
    grid = Windows(sample_of(var), step)
    assert np.array_equal(grid.sum(state), groups.sum().T)
    for share in (0, 0.5, 1):
        (found,) = grid.quantiles(runs_of(state, var), share)
        assert np.array_equal(found, groups.quantile(share, interpolation="lower").T)


def test_sums_do_not_overflow_the_type_of_the_counts():
    var = pd.DataFrame({"chr": pd.Categorical(["1"] * 2), "start": [1, 2], "end": [1, 2], "masked": False})
    assert Windows(sample_of(var), 10).sum(np.array([[200, 200]], np.uint8)).item() == 400


@given(SEEDS)
def test_segments_give_back_the_calls(seed):
    rng = np.random.default_rng(seed)
    var = ragged_bins(rng)
    state = rng.choice([-1, 2, 2, 2, 300], (3, len(var)))
    state[:, var["masked"]] = -1
    runs = segments(runs_of(state, var), ["0", "1", "2"], Windows(sample_of(var)))
    rebuilt = np.full(state.shape, -1)
    for run, first, stop in zip(runs.itertuples(), *sample_of(var).bins.overlapping(runs), strict=True):
        rebuilt[int(run.name), first:stop] = run.copy_number
    rebuilt[:, var["masked"]] = -1
    assert np.array_equal(rebuilt, state)
    assert runs["bins"].sum() == (state >= 0).sum()
