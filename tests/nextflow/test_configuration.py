"""Parameters, a site's configuration and the profiles. Every task is a stub on the local executor."""

import json
import os
from pathlib import Path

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


def test_a_sites_parameters_are_accepted_and_its_limits_honoured(nextflow, cells):
    nextflow.stub_run(*nextflow.configure(SITE), "--project", "p1")
    call = nextflow.tasks.set_index("process").loc["CALL"]
    assert list(call[["cpus", "memory", "time"]]) == [1, "3 GB", "1h 30m"]

    nextflow.stub_run("--max_memory", "1.GB", "--max_time", "2 h", "--max_cpus", 1, "--until", "count")
    count = nextflow.tasks.set_index("process").loc["COUNT"]
    assert list(count[["cpus", "memory", "time"]]) == [1, "1 GB", "2h"]


@pytest.mark.parametrize(
    ("wrong", "advice"),
    [
        (["--binsize", 5000], "Unknown parameter --binsize. Did you mean --bin_size?"),
        (["--bin-size", 5000], "Did you mean --bin_size?"),
        (["--reference", "genome.fa"], "Unknown parameter --reference."),
        (["--clones", 0], "0 is not in the range x>=1"),
        (["--genes", "absent.bed"], "absent.bed does not exist"),
        (["--genes", "$HOME.bed"], "cannot stage $HOME.bed"),
        (["--contigs", "chr1\nchr2"], "--contigs holds a control character"),
        (["-profile", "apptainer"], "needs --container"),
    ],
)
def test_a_wrong_parameter_is_refused_before_any_work(nextflow, cells, wrong, advice):
    assert advice in nextflow.stub_run(*nextflow.configure(SITE), *wrong, status=1)
    assert not list(nextflow.folder.glob("work/*/*/bins.npz"))


def test_a_wrong_name_in_a_file_is_refused(nextflow, cells, tmp_path):
    site = nextflow.configure("params.mapability = 'track.bw'")
    assert "Did you mean --mappability?" in nextflow.stub_run(*site, status=1)
    (tmp_path / "params.json").write_text(json.dumps({"resolution": 5000}))
    assert "Unknown parameter --resolution" in nextflow.stub_run("-params-file", "params.json", status=1)


def test_a_barcoded_file_is_split_and_a_value_that_looks_like_a_number_stays_as_typed(nextflow, cells):
    nextflow.stub_run("--sample", "007", "--until", "count", input=cells[0])
    assert nextflow.executed.count("COUNT") == 8
    assert "COUNT_CELLS:COUNT (007-0001)" in list(nextflow.tasks["name"])


def test_the_outdir_and_the_image_of_a_configuration_file_hold_everywhere(nextflow, cells, tmp_path):
    nextflow.outdir = "elsewhere"
    site = """
    params { outdir = 'elsewhere'; container = 'mine:1' }
    process { withName: CALL { ext.args = '--seed 1' } }
    """
    images = nextflow.directives("task.container", "-profile", "gpu", site=site)
    assert set(images.values()) == {"mine:1"}
    assert not (tmp_path / "results").exists()
    written = {path.name for path in nextflow.results.rglob("*")}
    assert {"timeline.html", "versions.yml", "bins.npz", "tumour.h5ad", "multiqc_report.html"} <= written


@pytest.mark.parametrize(
    ("arguments", "site", "image"),
    [
        (["-profile", "gpu"], "process.container = 'site:1'", "site:1"),
        (["--container", "mine:1"], "process.container = 'site:1'", "mine:1"),
    ],
)
def test_another_image_than_the_default(nextflow, cells, arguments, site, image):
    images = nextflow.directives("task.container", "--until", "bins", *arguments, site=site)
    assert images == {"PLAN": image, "BINS": image}


def test_only_the_networks_get_a_gpu_and_they_have_to_use_it(nextflow, cells):
    expression = "[task.containerOptions, settings.arguments.contains('=cuda'), task.container]"
    told = nextflow.directives(expression, "-profile", "gpu", site="process.containerOptions = '-B /data'")
    with_gpu = {process: text for process, text in told.items() if not text.startswith("[-B /data,")}
    image = f"karyoflow:{__version__}-cuda"
    assert with_gpu == dict.fromkeys(["DENOISE", "CLUSTER"], f"[-B /data --nv, true, {image}]")
    assert all(text.endswith(f", {image}]") for text in told.values())


def test_google_is_asked_for_a_machine_that_takes_the_gpu(nextflow, cells):
    """The executor's name is changed in a copy of the configuration, so that no cloud is called."""
    nextflow.use_copy()
    gpu = nextflow.pipeline / "conf" / "gpu.config"
    gpu.write_text(gpu.read_text().replace("task.executor", "'google-batch'"))
    asked = nextflow.directives("[task.machineType, task.accelerator?.type]", "-profile", "gpu")
    assert asked["DENOISE"] == asked["CLUSTER"] == "[n1-*, nvidia-tesla-t4]"
    assert asked["CALL"] == "[null, null]"
    dockerfile = (nextflow.pipeline / "containers" / "Dockerfile").read_text()
    assert "LD_LIBRARY_PATH=/usr/local/nvidia/lib64" in dockerfile


@pytest.mark.parametrize(
    ("arguments", "downloads"),
    [(["-profile", "awsbatch"], 1), (["-profile", "awsbatch", "--regions", 3], 3)],
)
def test_a_barcoded_file_is_not_split_where_each_task_downloads_it(nextflow, cells, arguments, downloads):
    site = nextflow.configure(ON_THIS_MACHINE)
    nextflow.stub_run(*site, "--container", "mine:1", "--until", "count", *arguments, input=cells[0])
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
