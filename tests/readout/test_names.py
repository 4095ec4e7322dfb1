import anndata
import numpy as np
import pandas as pd
import pytest

import karyoflow as package
from karyoflow.copynumber.events import Event
from karyoflow.copynumber.findings import findings
from karyoflow.errors import InputError
from karyoflow.genome.bins import Bins
from karyoflow.readout.names import driver_names, event_names
from karyoflow.readout.regions import Region, parse_region
from karyoflow.readout.sample import Sample
from matrices import MB, chromosomes, result, tiled, with_cells

PLANTED = [
    ("chr2", 0, 150 * MB, 1),
    ("chr7", 0, np.inf, 3),
    ("chr8", 45 * MB, np.inf, 3),
    ("chr9", 21 * MB, 23 * MB, 0),
    ("chr12", 21 * MB, 27 * MB, 12),
    ("chr12", 22 * MB, 24 * MB, 30),
    ("chr17", 0, 25 * MB, 1),
    ("chr21", 12 * MB, np.inf, 3),
    ("chrY", 0, np.inf, 0),
]


@pytest.fixture(scope="module")
def called(tmp_path_factory):
    table = with_cells(tiled(chromosomes("hg38"), 500_000).assign(map=1), *PLANTED, depth=2000)
    return result(table, tmp_path_factory.mktemp("named"), until="call")


def test_events_are_named_by_chromosome_arm_or_band_with_their_drivers(called):
    events = package.event_table(called).set_index("name")
    assert events["drivers"].to_dict() == {
        "2p loss, with part of 2q": "MSH2",
        "chr7 gain": "EGFR,CDK6,MET,BRAF",
        "8q gain": "MYC",
        "9p21.3 deletion": "MTAP,CDKN2A,CDKN2B",
        "12p12.1 amplification": "KRAS",
        "17p loss": "TP53,MAP2K4,NCOR1",
        "chr21 gain": "",
    }
    amplicon = events.loc["12p12.1 amplification"]
    assert amplicon[["start", "peak_start", "peak_end", "end"]].tolist() == [
        21 * MB + 1,
        22 * MB + 1,
        24 * MB,
        27 * MB,
    ]
    assert (amplicon["band"], amplicon["focal"]) == ("12p12.2-p11.23", True)
    assert (amplicon["change"], amplicon["copy_number"]) == pytest.approx((28, 30), abs=1)


def test_an_loh_names_its_suppressors_and_an_imbalance_none(called):
    sample = Sample(called)
    on_17p = sample.events.query("chr == 'chr17'")
    events = pd.concat([on_17p.assign(kind=kind, change=0) for kind in ("loh", "imbalance")])
    assert event_names(sample, events) == ["17p LOH", "17p allelic imbalance"]
    assert driver_names(sample, events) == ["TP53,MAP2K4,NCOR1", ""]


def test_the_built_in_genes_have_copies_bands_and_roles(called):
    genes = package.gene_table(called).set_index("gene")[["clone_A", "band", "role"]]
    assert genes.loc["KRAS"].tolist() == [12, "12p12.1", "oncogene"]
    assert genes.loc["CDKN2A"].tolist() == [0, "9p21.3", "suppressor"]


@pytest.mark.parametrize(
    ("text", "region"),
    [
        ("8q24", Region("chr8", 116_700_001, 145_138_636)),
        (" chr8Q24.21", Region("chr8", 126_300_001, 130_400_000)),
        ("17p", Region("chr17", 1, 25_100_000)),
        ("Xq28", Region("chrX", 148_000_001, 156_040_895)),
        ("12p12.3-p12.1", Region("chr12", 14_600_001, 26_300_000)),
        ("12p12.1-12p12.3", Region("chr12", 14_600_001, 26_300_000)),
        ("NC_000008.11:1M-2M", Region("chr8", MB, 2 * MB)),
    ],
)
def test_a_region_may_be_a_band(called, text, region):
    assert parse_region(Sample(called), text) == region


def test_a_band_that_cannot_be_found_says_why(called, planted_result):
    with pytest.raises(InputError, match=r"No band 8q31. chr8 has p23\.3"):
        package.plot(called, region="8q31")
    with pytest.raises(InputError, match=r"has no cytobands.*--genome"):
        package.plot(planted_result.result, region="1q21")


def test_only_short_touching_gains_that_rise_to_an_amplification_are_one_finding():
    bins = Bins.tile({"1": 100 * MB, "2": 100 * MB}, MB)
    spans = [
        (0, 60, 1),
        (10, 12, 1),
        (12, 14, 20),
        (14, 15, 8),
        (70, 72, 1),
        (72, 74, 2),
        (98, 100, 9),
        (100, 102, 7),
    ]
    events = [Event(first, last, change, 2 + change, 1) for first, last, change in spans]
    found = [(finding.first, finding.last, finding.peak.first) for finding in findings(events, 2, bins)]
    assert found == [(0, 60, 0), (10, 15, 12), (70, 72, 70), (72, 74, 72), (98, 100, 98), (100, 102, 100)]


def test_t10_reports_its_kras_amplicon_by_name_and_band(t10_outdir):
    t10 = anndata.read_h5ad(t10_outdir / "counts" / "counts.h5ad")
    amplicons = package.event_table(t10).query("cell == '' and kind == 'amplification' and drivers == 'KRAS'")
    assert amplicons[["name", "start", "end"]].to_numpy().tolist() == [
        ["12p12.1 amplification", 22_000_001, 26 * MB]
    ]
    assert "KRAS (12p12.1): amplification" in (t10_outdir / "multiqc_report.html").read_text()
    assert "KRAS" in [text.get_text() for ax in package.plot(t10).axes for text in ax.texts]
