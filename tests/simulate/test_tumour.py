import json
from dataclasses import replace

import numpy as np
import pytest
from click.testing import CliRunner

from karyoflow.cli import main
from karyoflow.simulate.files import read_truth
from karyoflow.simulate.scenarios import SCENARIOS
from karyoflow.simulate.tumour import simulate_tumour
from runs import karyoflow


def small(name, seed=0):
    scenario = SCENARIOS[name]
    return simulate_tumour(replace(scenario, cells=5 * scenario.clones + 10), seed, ["19", "21", "22"])


@pytest.mark.parametrize("name", SCENARIOS)
def test_counts_follow_the_copies_of_good_cells(name):
    sample = small(name)
    good = sample.kind == "good"
    assert set(sample.clone[good]) >= set(range(1, SCENARIOS[name].clones + 1))
    assert (sample.parent < np.arange(len(sample.parent))).all()
    assert not sample.counts[:, np.isnan(sample.bins.gc)].any()
    counts, copies = (values[good][:, sample.callable] for values in (sample.counts, sample.copies))
    levels = counts / counts.mean(1, keepdims=True) * copies.mean(1, keepdims=True)
    common = [state for state in np.unique(copies) if np.mean(copies == state) > 0.05]
    assert [levels[copies == state].mean() for state in common] == pytest.approx(common, rel=0.15, abs=0.1)


def test_the_seed_decides_the_sample():
    assert (small("plates", 1).counts == small("plates", 1).counts).all()
    assert (small("plates", 1).copies != small("plates", 2).copies).any()


def test_libraries_are_written_run_and_scored(tmp_path):
    arguments = ["--scenario", "plates", "--cells", 40, "--clones", 2, "--chromosomes", "chr21,22"]
    karyoflow("simulate", "-o", tmp_path, *arguments)
    karyoflow(
        "run", "--input", tmp_path / "samplesheet.csv", "--outdir", tmp_path / "out", "--until", "assemble"
    )
    figures = json.loads(karyoflow("evaluate", tmp_path / "out/counts/counts.h5ad", tmp_path / "truth.npz"))
    assert figures["cells_kept"] > 0.9 and figures["bins_kept"] > 0.99
    assert len(list(tmp_path.glob("library*.tsv.gz"))) == 3


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--fragments", "1000"], "need a --scenario"),
        (["--scenario", "quiet", "--bins", "2000"], "only for the scenario paper"),
        (["--scenario", "quiet", "--chromosomes", "1,Y"], "--chromosomes has"),
        (["--scenario", "subclones", "--cells", "20", "--chromosomes", "22"], "20 clones need 100 cells"),
    ],
)
def test_options_that_cannot_apply_are_refused(arguments, message, tmp_path):
    assert message in CliRunner().invoke(main, ["simulate", "-o", str(tmp_path), *arguments]).output
    assert not list(tmp_path.iterdir())


def test_a_truth_without_kinds_or_a_tree_is_read(tmp_path):
    truth = small("quiet").truth._asdict()
    np.savez(
        tmp_path / "truth.npz", **{name: truth[name] for name in ("cell", "clone", "chrom", "end", "state")}
    )
    read = read_truth(tmp_path / "truth.npz")
    assert set(read.kind) == {"good"} and read.callable.all() and not len(read.parent)
