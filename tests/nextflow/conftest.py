import os
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import pandas as pd
import pytest

from runs import write_sheet

ROOT = Path(__file__).parents[2]
HANG_SECONDS = 600
PIPELINE = [
    "assets",
    "bin",
    "conf",
    "containers",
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
    outdir: str = "results"
    prefix: tuple[str, ...] = ()  # This command starts Nextflow, for example with fewer rights.

    def __call__(self, *arguments, status=0):
        path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
        settings = {"PATH": path, "NXF_OFFLINE": "true", "NXF_ANSI_LOG": "false"}
        run = subprocess.run(
            [*self.prefix, "nextflow", *map(str, arguments)],
            cwd=self.folder,
            env=os.environ | settings,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            check=False,
            timeout=HANG_SECONDS,
        )
        assert run.returncode == status, run.stdout
        assert "undefined parameter" not in run.stdout, run.stdout
        return run.stdout

    def run(self, *arguments, status=0):
        return self("run", self.pipeline, *arguments, status=status)

    def stub_run(self, *arguments, input="sheet.csv", status=0):
        """Plan the files of the `cells` fixture, and run stubs in place of the other steps."""
        return self.run("-stub-run", "--input", input, "--fasta", "genome.fa", *arguments, status=status)

    def configure(self, text):
        """Write a site's configuration, and return the arguments that name it."""
        (self.folder / "site.config").write_text(text)
        return "-c", "site.config"

    def directives(self, expression, *arguments, site="", input="sheet.csv"):
        """What an expression such as `task.memory` comes to in each process of a stub run."""
        record = f"process.beforeScript = {{ \"echo '${{{expression}}}' > directive\" }}"
        self.stub_run(*self.configure(f"{site}\n{record}"), *arguments, input=input)
        tasks = self.tasks.itertuples()
        return {task.process: Path(task.workdir, "directive").read_text().strip() for task in tasks}

    def use_copy(self):
        """Run a copy of the pipeline from now on, which a test may edit."""
        self.pipeline = self.folder / "pipeline"
        self.pipeline.mkdir()
        subprocess.run(["cp", "-rp", *PIPELINE, self.pipeline], cwd=ROOT, check=True)

    @property
    def results(self):
        return self.folder / self.outdir

    @property
    def tasks(self):
        """The last run's trace, with each task's `process`."""
        trace = pd.read_csv(self.results / "pipeline_info" / "trace.txt", sep="\t")
        return trace.assign(process=trace["name"].str.extract(r":(\w+)"))

    @property
    def executed(self):
        """The processes of the last run's tasks that were not cached."""
        return sorted(self.tasks.query("status != 'CACHED'")["process"])


def engine_in(folder):
    if not shutil.which("nextflow"):
        pytest.skip("nextflow is not on PATH")
    return Engine(folder)


def write_cells(folder):
    paths = [folder / f"cell{number}.bam" for number in range(4)]
    for path in [*paths, folder / "genome.fa"]:
        path.touch()
    write_sheet(folder / "sheet.csv", tumour=paths)
    return paths


@pytest.fixture
def nextflow(tmp_path):
    return engine_in(tmp_path)


@pytest.fixture
def cells(tmp_path):
    """Four empty BAM files, with a sheet that lists them and an empty genome."""
    return write_cells(tmp_path)


@pytest.fixture(scope="class")
def shared(tmp_path_factory):
    """An engine beside the files of `cells`. It takes seconds to start, so a class's tests read one run."""
    engine = engine_in(tmp_path_factory.mktemp("shared"))
    write_cells(engine.folder)
    return engine
