import numpy as np
import pandas as pd
import pytest

from karyoflow.copynumber.somatic import mark_somatic

N_BINS, EVENT = 2000, slice(100, 110)


@pytest.mark.parametrize(
    ("change", "copy_number", "level", "noise", "stays"),
    [
        (-1, 1, 1.0, 0.1, False),
        (-1, 1, 0.5, 0.1, True),
        (-1, 1, 1.5, 0.1, False),  # The panel has the opposite variant.
        (-1, 1, np.nan, 0.1, True),
        (-1, 1, 1.0, 1.5, True),  # The panel is too shallow to tell.
        (1, 5, 1.2, 0.1, True),  # An artefact of this height is one copy in a tetraploid.
        (1, 3, 1.1, 0.1, False),
        (8, 10, 1.5, 0.1, True),  # The tumour may have multiplied a germline duplication.
    ],
)
def test_the_mark_goes_only_if_the_panel_measures_and_lacks_the_event(
    change, copy_number, level, noise, stays
):
    levels = np.random.default_rng(0).normal(1, noise, N_BINS)
    levels[EVENT] = level
    var = pd.DataFrame({"chr": "1", "start": np.arange(N_BINS), "masked": False, "panel_level": levels})
    event = {"chr": "1", "peak_start": EVENT.start, "peak_end": EVENT.stop - 1}
    event |= {"change": change, "copy_number": copy_number}
    events = pd.DataFrame([event | {"in_all_cells": marked} for marked in (True, False)])
    assert mark_somatic(events, var)["in_all_cells"].tolist() == [stays, False]
