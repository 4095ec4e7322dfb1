"""Running MultiQC, as a child process because it keeps global state and takes over the root logger."""

import json
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from subprocess import PIPE, STDOUT

from karyoflow.errors import KaryoflowError
from karyoflow.report.content import ASSETS
from karyoflow.report.outline import CHAPTERS
from karyoflow.store.atomic import atomic
from karyoflow.store.outputs import LINKS

# As flags they outrank a configuration in the user's home, which may still supply a logo.
OFFLINE = ("--no-version-check", "--no-ai", "--no-megaqc-upload")

ORDER = json.dumps({"custom_content": {"order": list(CHAPTERS)}})  # JSON is also YAML.

# The child loads MultiQC, and then waits to be told its folder and its arguments.
PROGRAM = """
import gc, json, os, sys
gc.disable()
from multiqc.__main__ import run_multiqc
import multiqc.core.special_case_modules.custom_content
folder, *sys.argv[1:] = json.load(sys.stdin)
os.chdir(folder)
gc.freeze()
run_multiqc()
"""


@contextmanager
def started_multiqc() -> Iterator[subprocess.Popen[str]]:
    """It loads while the figures are drawn, away from any configuration in the current folder."""
    command = [sys.executable, "-P", "-X", "utf8", "-c", PROGRAM]
    with subprocess.Popen(
        command, cwd=str(ASSETS), stdin=PIPE, stdout=PIPE, stderr=STDOUT, encoding="utf-8"
    ) as child:
        try:
            yield child
        finally:
            child.kill()


def run_multiqc(child: subprocess.Popen[str], sections: Path, out: Path) -> None:
    """Build the page from the custom content in the folder `sections`, and leave their order there."""
    # MultiQC would find this file, and checking one takes it a third of its time.
    (configuration := sections / "multiqc_config.yaml").unlink(missing_ok=True)
    settings = (ASSETS / "standalone.yaml").read_text(encoding="utf-8")
    with atomic(out) as draft:
        arguments = [".", "--module", "custom_content", "--cl-config", settings, "--cl-config", ORDER]
        arguments += [*OFFLINE, "--quiet", "--no-data-dir"]
        arguments += ["--custom-css-file", str(ASSETS / "standalone.css"), "--custom-css-file", LINKS]
        arguments += ["--outdir", str(draft.parent.resolve()), "--filename", draft.name]
        printed, _ = child.communicate(json.dumps([str(sections.resolve()), *arguments]))
        if child.returncode or not draft.exists():
            raise KaryoflowError(f"MultiQC could not write {out}:\n{printed}")
    with atomic(configuration) as draft:
        draft.write_text(ORDER, encoding="utf-8")
