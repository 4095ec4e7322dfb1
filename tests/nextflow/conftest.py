import os
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import pandas as pd
import pytest

ROOT = Path(__file__).parents[2]
HANG_SECONDS = 600
PIPELINE = [
    "assets",
    "bin",
    "conf",
    "modules",
    "subworkflows",
    "main.nf",
    "nextflow.config",
    "nextflow_schema.json",
]


@dataclass
class Engine:
    """The `nextflow` on PATH, launched in a folder of its own."""

    folder: Path
    pipeline: Path = ROOT

    def __call__(self, *arguments, status=0):
        path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
        settings = {"PATH": path, "NXF_OFFLINE": "true", "NXF_ANSI_LOG": "false"}
        run = subprocess.run(
            ["nextflow", *map(str, arguments)],
            cwd=self.folder,
            env=os.environ | settings,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            check=False,
            timeout=HANG_SECONDS,
        )
        assert run.returncode == status, run.stdout
        return run.stdout

    def run(self, *arguments, status=0):
        return self("run", self.pipeline, *arguments, status=status)

    def use_copy(self):
        """Run a copy of the pipeline from now on, which a test may edit."""
        self.pipeline = self.folder / "pipeline"
        self.pipeline.mkdir()
        subprocess.run(["cp", "-rp", *PIPELINE, self.pipeline], cwd=ROOT, check=True)

    @property
    def results(self):
        return self.folder / "results"

    @property
    def tasks(self):
        """The last run's trace, with each task's `process`."""
        trace = pd.read_csv(self.results / "pipeline_info" / "trace.txt", sep="\t")
        return trace.assign(process=trace["name"].str.extract(r":(\w+)"))

    @property
    def executed(self):
        """The processes of the last run's tasks that were not cached."""
        return sorted(self.tasks.query("status != 'CACHED'")["process"])


@pytest.fixture
def nextflow(tmp_path):
    if not shutil.which("nextflow"):
        pytest.skip("nextflow is not on PATH")
    return Engine(tmp_path)
