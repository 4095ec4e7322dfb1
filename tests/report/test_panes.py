"""Samples at the edges of what a run can give."""

import re
from html import unescape
from urllib.parse import parse_qs

import numpy as np
import pytest
from markupsafe import Markup

import karyoflow
from karyoflow.exports.formats import write_bed
from karyoflow.exports.medicc2 import write_totals
from karyoflow.options import Options
from karyoflow.readout.sample import Sample
from karyoflow.readout.verdict import judge
from karyoflow.report.alleles import why_no_alleles
from karyoflow.report.closeups import closeups
from karyoflow.report.instability import instability
from karyoflow.report.panes import sample_panes
from karyoflow.report.picker import Absent
from karyoflow.stages.export import export
from karyoflow.store.parts import Parts
from planted_result import ODD_NAMES


@pytest.fixture
def result(planted_result):
    return karyoflow.read_result(planted_result.result)


def shown(panes):
    return {key for key, pane in panes.items() if not isinstance(pane, Absent)}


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
    assert "No clone has an event" in panes["events"]
    assert "No focal event" in panes["closeups"]
    assert judge(sample) == (
        "warn",
        "GC content was not given, so its bias is not corrected. "
        "11 of 11 cells passed QC and form 1 clone. With only 11 good cells, minor clones may be missed.",
    )
    write_bed(sample.uns["events"], tmp_path / "bed")
    write_totals(sample, tmp_path / "medicc2")
    assert [len((tmp_path / name).read_text().splitlines()) for name in ("bed", "medicc2")] == [0, 3]


@pytest.mark.filterwarnings("error")
def test_a_sample_of_empty_wells_still_shows_its_quality(result):
    for stage in ("clones", "denoise", "cluster"):
        del result.uns[stage]
    result.obsm = {"gc_curve": 0 * result.obsm["gc_curve"]}
    result.X[:], result.obs["fragments"], result.obs["mapd"] = 0, 0, np.nan
    fail(result, slice(None))
    panes = sample_panes(Sample(result))
    assert shown(panes) == {"quality", "plates", "heatmap", "methods"}
    assert "No cell of this sample passed QC" in panes["clones"].reason
    assert judge(Sample(result)) == ("fail", "No cell passed QC: too few fragments (70).")


def test_many_failures_are_a_warning_with_their_reason(result):
    fail(result, slice(40))
    assert judge(Sample(result)) == (
        "warn",
        "59% of the cells failed, most often for too few fragments. "
        "28 of 70 cells passed QC and form 3 clones. Left out: too few fragments (41), replicating (1).",
    )


def test_the_close_up_of_a_private_event_links_to_its_cell(result):
    result.uns["events"] = result.uns["events"].query("cell != ''")
    ((view, text),) = re.findall(r'<a data-view="(cell=.*?)">(.*?)</a>', closeups(Sample(result)))
    assert (parse_qs(view), unescape(text)) == ({"cell": [ODD_NAMES[1]]}, ODD_NAMES[1])
    assert "<" not in view + text


def test_a_close_up_compares_with_the_sister_clone(result, monkeypatch):
    result.uns["events"] = result.uns["events"].query("event == 'E3'")
    monkeypatch.setattr("karyoflow.report.closeups.picture", lambda figure, _: figures.append(figure) or "")
    figures = []
    closeups(Sample(result))
    titles = [ax.get_title("left") for ax in figures[0].axes if ax.get_title("left").startswith("Clone")]
    assert titles == ["Clone C, 12 cells", "Clone B, 22 cells"]


def test_errors_are_shown_with_their_denominators_and_intervals(result):
    text = instability(Sample(result)).replace(Markup("<td>"), " ").striptags().replace("\N{EN DASH}", "-")
    assert "All cells 68 of 70 18.3% 0.50 (0.35-0.70) - 34 = 50% (38-62%) library: <i>plate 1" in text
    assert "own clone" in text
    assert "largest clone" not in text  # It is euploid, and would repeat the first table.


def test_the_verdict_accounts_for_every_cell(result):
    result.obs.loc[result.obs_names[:2], "clone"] = np.nan
    assert judge(Sample(result)) == (
        "pass",
        "68 of 70 cells passed QC: 66 in 3 clones and 2 in none. "
        "Left out: replicating (1), too few fragments (1).",
    )


def test_unusable_snps_are_a_warning_and_the_reason_for_no_alleles(result):
    result.uns["alleles"] = {"warnings": ["The SNPs are another donor's."]}
    status, reason = judge(Sample(result))
    assert (status, reason.startswith("The SNPs are another donor's.")) == ("warn", True)
    assert "another donor's" in why_no_alleles(Sample(result))


@pytest.mark.parametrize("stages", [2, 3])
def test_a_result_before_its_calls_shows_what_the_networks_made(planted_result, tmp_path, stages):
    export(planted_result.parts[:stages], tmp_path, Options())
    with Parts(tmp_path / "planted.h5ad") as stored:
        panes = sample_panes(Sample(stored))
    assert shown(panes) == {"quality", "plates", "heatmap", "networks", "methods"}
    assert panes["networks"].count("<img") == 2
    assert ("scDASFK" in panes["methods"]) == (stages == 3)
