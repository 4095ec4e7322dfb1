"""Parameters, a site's configuration and the profiles. Every task is a stub on the local executor."""

import json
import os
import re
from pathlib import Path

import pandas as pd
import pytest
import yaml

from karyoflow import __version__

# This has the kinds of parameters that nf-core's institutional configurations set and read.
SITE = """
params {
    config_profile_description = 'The cluster'
    config_profile_contact = 'A. Admin'
    igenomes_base = '/data/igenomes'
    genomes = [GRCh38: [fasta: 'genome.fa']]
    project = null
    max_cpus = 1
    max_memory = 3.GB
    max_time = 90.m
}
process.clusterOptions = { "-A ${params.project}" }
"""
ON_THIS_MACHINE = "process.executor = 'local'"
SITES_IMAGE = "process.container = 'site:1'"
NETWORKS = ["DENOISE", "CLUSTER"]


def requests(nextflow, process):
    return nextflow.tasks.query("process == @process")[["cpus", "memory", "time"]].iloc[0].tolist()


class TestASitesConfiguration:
    @pytest.fixture(scope="class")
    @classmethod
    def images(cls, shared):
        shared.outdir = "elsewhere"
        site = """
        params { outdir = 'elsewhere'; container = 'mine:1' }
        process { withName: CALL { ext.args = '--seed 1' } }
        """
        return shared.directives("task.container", "-profile", "gpu", "--project", "p1", site=SITE + site)

    def test_its_parameters_are_accepted_and_its_limits_honoured(self, shared, images):
        assert requests(shared, "CALL") == [1, "3 GB", "1h 30m"]

    def test_its_image_holds_everywhere(self, images):
        assert set(images.values()) == {"mine:1"}

    def test_its_outdir_holds_everywhere(self, shared, images):
        assert not (shared.folder / "results").exists()
        written = {path.name for path in shared.results.rglob("*")}
        assert {"timeline.html", "versions.yml", "bins.npz", "tumour.h5ad", "multiqc_report.html"} <= written


class TestTheCommandLine:
    @pytest.fixture(scope="class")
    @classmethod
    def images(cls, shared):
        limits = ["--max_memory", "1.GB", "--max_time", "2 h", "--max_cpus", 1]
        given = ["-profile", "gpu", "--sample", "007", "--until", "count", *limits]
        return shared.directives("task.container", *given, site=SITES_IMAGE, input="cell0.bam")

    def test_its_limits_are_honoured(self, shared, images):
        assert requests(shared, "COUNT") == [1, "1 GB", "2h"]

    def test_a_barcoded_file_is_split(self, shared, images):
        assert shared.executed.count("COUNT") == 8

    def test_a_value_that_looks_like_a_number_stays_as_typed(self, shared, images):
        assert "COUNT_CELLS:COUNT (007-0001)" in list(shared.tasks["name"])

    def test_a_sites_image_comes_before_that_of_a_profile(self, images):
        assert set(images.values()) == {"site:1"}


class TestWrongParameters:
    @pytest.fixture(scope="class")
    @classmethod
    def printed(cls, shared):
        (shared.folder / "params.json").write_text(json.dumps({"resolution": 5000}))
        return shared.stub_run(
            *shared.configure(f"{SITE}params.mapability = 'track.bw'"),
            *("-params-file", "params.json", "-profile", "apptainer"),
            *("--binsize", 5000, "--min-mapq", 30, "--reference", "genome.fa"),
            *("--genes", "absent.bed", "--gc", "$HOME.wig", "--contigs", "chr1\nchr2"),
            *("--normals", "n1/result.h5ad", "n2/result.h5ad"),
            status=1,
        )

    @pytest.mark.parametrize(
        "advice",
        [
            "Unknown parameter --binsize. Did you mean --bin_size?",
            "Did you mean --min_mapq?",
            "Unknown parameter --reference.",
            "Did you mean --mappability?",
            "Unknown parameter --resolution",
            "absent.bed does not exist",
            "cannot stage $HOME.wig",
            "--contigs holds a control character",
            "Give --normals once",
            "needs --container",
        ],
    )
    def test_one_launch_names_each_once(self, printed, advice):
        assert printed.count(advice) == 1, printed

    def test_no_task_starts(self, shared, printed):
        assert not list(shared.folder.glob("work/??/*"))


def test_a_value_out_of_range_is_refused_before_any_work(nextflow, cells):
    assert "0 is not in the range x>=1" in nextflow.stub_run("--clones", 0, status=1)
    assert nextflow.executed == ["PLAN"]


class TestTheGpuProfile:
    @pytest.fixture(scope="class")
    @classmethod
    def told(cls, shared):
        """A copy of the configuration picks machines as if on Google, so that no cloud is called."""
        shared.use_copy()
        gpu = shared.pipeline / "conf" / "gpu.config"
        gpu.write_text(
            re.sub(r"((?:accelerator|machineType) = .*)task.executor", r"\1'google-batch'", gpu.read_text())
        )
        asked = {
            "options": "task.containerOptions",
            "on_cuda": "settings.arguments.contains('=cuda')",
            "image": "task.container",
            "machine": "task.machineType",
            "gpu": "task.accelerator?.type",
        }
        expression = f"[{', '.join(asked.values())}].join('|')"
        told = shared.directives(expression, "-profile", "gpu", site="process.containerOptions = '-B /data'")
        return pd.DataFrame([text.split("|") for text in told.values()], list(told), list(asked))

    def test_only_the_networks_get_a_gpu_and_they_have_to_use_it(self, told):
        assert set(told["options"][NETWORKS]) == {"-B /data --nv"}
        assert set(told["options"].drop(NETWORKS)) == {"-B /data"}
        assert set(told["on_cuda"][NETWORKS]) == {"true"}
        assert set(told["image"]) == {f"karyoflow:{__version__}-cuda"}

    def test_google_is_asked_for_a_machine_that_takes_the_gpu(self, shared, told):
        machines = told["machine"] + " " + told["gpu"]
        assert set(machines[NETWORKS]) == {"n1-* nvidia-tesla-t4"}
        assert set(machines.drop(NETWORKS)) == {"null null"}
        dockerfile = (shared.pipeline / "containers" / "Dockerfile").read_text()
        assert "LD_LIBRARY_PATH=/usr/local/nvidia/lib64" in dockerfile


@pytest.mark.parametrize(("arguments", "downloads"), [([], 1), (["--regions", 3], 3)])
def test_on_aws_tasks_run_in_the_given_image_and_a_barcoded_file_is_downloaded_once(
    nextflow, cells, arguments, downloads
):
    given = ["-profile", "awsbatch", "--container", "mine:1", "--until", "count", *arguments]
    images = nextflow.directives(
        "task.container", *given, site=f"{ON_THIS_MACHINE}\n{SITES_IMAGE}", input=cells[0]
    )
    assert set(images.values()) == {"mine:1"}
    assert nextflow.executed.count("COUNT") == downloads


def test_a_changed_pin_gives_a_new_environment_and_repeats_the_tasks(nextflow, cells, tmp_path, monkeypatch):
    """A script stands in for Conda. It keeps the file from which it is asked to make an environment."""
    tools = tmp_path / "conda" / "bin"
    tools.mkdir(parents=True)
    (tools / "activate").touch()
    (tools / "conda").write_text(
        '#!/bin/sh\nif [ "$1" = env ]; then mkdir -p "$4" && cp "$6" "$4/made_from.yml"\n'
        f"""else echo '"conda_prefix": "{tools.parent}",'; fi\n"""
    )
    (tools / "conda").chmod(0o755)
    monkeypatch.setenv("PATH", str(tools), prepend=os.pathsep)
    monkeypatch.delenv("NXF_CONDA_CACHEDIR", raising=False)

    def environments():
        nextflow.stub_run("-profile", "conda", "--until", "bins", "-resume")
        made = Path(tmp_path, "work", "conda").glob("*/made_from.yml")
        return [yaml.safe_load(path.read_text())["dependencies"][-1]["pip"] for path in made]

    nextflow.use_copy()
    pins = nextflow.pipeline / "containers" / "requirements.txt"
    assert environments() == [[line for line in pins.read_text().splitlines() if "==" in line]]
    assert len(environments()) == 1
    assert nextflow.executed == []
    pins.write_text(pins.read_text() + "six==1.16.0  # A remark is no part of a pin.\n")
    assert sorted("six==1.16.0" in listed for listed in environments()) == [False, True]
    assert nextflow.executed == ["BINS", "PLAN"]
