"""The answer to "Should we sequence deeper?"."""

import numpy as np
import pytest

import karyoflow
from karyoflow.readout.sample import Sample
from karyoflow.report.complexity import deeper_sequencing


@pytest.fixture
def result(planted_result):
    return karyoflow.read_result(planted_result.result, layers=[])


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("gains", "start", "also"),
    [
        ([0.8, 0.8], "Yes. Twice the reads would give the median cell 80% more", "+80%"),
        ([0.3, 0.3], "Perhaps.", "detection limits"),
        ([0.1, 0.1], "No.", "More cells"),
        ([0.1, 0.8], "It depends on the library.", "&lt;b&gt;"),
        ([0.8, np.nan], "Yes.", "cells have next to no duplicates"),
        ([np.nan, np.nan], "Not known.", "were removed"),
    ],
)
def test_the_answer_is_plain(result, gains, start, also):
    gain = np.resize(gains, result.n_obs)
    result.obs["library"] = np.resize(["a", "<b>"], result.n_obs)
    result.obs = result.obs.assign(duplicate_rate=0.3, complexity=9e3, new_fragments=gain, doubling_gain=gain)
    pane = deeper_sequencing(Sample(result))
    assert pane.startswith(f"<p>{start}") and also in pane and "nan" not in pane


def test_a_matrix_and_an_earlier_result_say_why_there_is_no_answer(result):
    assert "count matrix" in deeper_sequencing(Sample(result)).reason
    result.obs["reads_total"] = 1
    assert "earlier release" in deeper_sequencing(Sample(result)).reason
