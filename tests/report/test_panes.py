"""Samples at the edges of what a run can give."""

import numpy as np
import pytest

import karyoflow
from karyoflow.exports.formats import write_bed, write_medicc2
from karyoflow.options import Options
from karyoflow.readout.sample import Sample
from karyoflow.readout.verdict import judge
from karyoflow.report.panes import sample_panes
from karyoflow.stages.export import export
from karyoflow.store.parts import Parts


@pytest.fixture
def result(planted_result):
    return karyoflow.read_result(planted_result.result)


def fail(result, cells):
    result.obs.loc[result.obs_names[cells], ["qc_pass", "is_s_phase"]] = False
    result.obs.loc[result.obs_names[cells], "qc_reason"] = "too few fragments"


@pytest.mark.filterwarnings("error")
def test_one_clone_on_one_chromosome_with_gaps_and_no_events_or_gc(result, tmp_path):
    result = result[2:13, (result.var["chr"] == "chr2") & (np.arange(result.n_vars) % 50 < 30)].copy()
    result.var["gc"] = np.nan
    result.varm["clone_state"] = result.varm["clone_state"][:, :1]
    tables = {"clones": [0], "tree": [0, 2], "events": []}
    result.uns |= {name: result.uns[name].iloc[rows] for name, rows in tables.items()}
    sample = Sample(result)
    panes = sample_panes(sample)
    assert "No event was found" in panes["events"].html
    assert "No focal event" in panes["closeups"].html
    assert judge(sample) == (
        "warn",
        "With only 11 good cells, minor clones may be missed. "
        "GC content was not given, so its bias is not corrected.",
    )
    write_bed(sample.uns["events"], tmp_path / "bed")
    write_medicc2(sample, tmp_path / "medicc2")
    assert [len((tmp_path / name).read_text().splitlines()) for name in ("bed", "medicc2")] == [0, 3]


@pytest.mark.filterwarnings("error")
def test_a_sample_of_empty_wells_still_shows_its_quality(result):
    for stage in ("clones", "denoise", "cluster"):
        del result.uns[stage]
    result.obsm = {"gc_curve": 0 * result.obsm["gc_curve"]}
    result.X[:], result.obs["fragments"], result.obs["mapd"] = 0, 0, np.nan
    fail(result, slice(None))
    assert set(sample_panes(Sample(result))) == {"quality", "plates", "measured", "methods"}
    assert judge(Sample(result)) == ("fail", "No cell passed QC: too few fragments (70).")


def test_many_failures_are_a_warning_with_their_reason(result):
    fail(result, slice(40))
    assert judge(Sample(result)) == ("warn", "41 of 70 cells failed: too few fragments (41).")


@pytest.mark.parametrize("stages", [2, 3])
def test_a_result_before_its_calls_shows_what_the_networks_made(planted_result, tmp_path, stages):
    export(planted_result.parts[:stages], tmp_path, Options())
    with Parts(tmp_path / "planted.h5ad") as stored:
        panes = sample_panes(Sample(stored), threads=2)
    assert set(panes) == {"quality", "plates", "embedding", "measured", "denoising", "methods"}
    assert ("scDASFK" in panes["methods"].html) == (stages == 3)
