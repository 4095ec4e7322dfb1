"""Running MultiQC, as a child process because it keeps global state and takes over the root logger."""

import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from karyoflow.errors import KaryoflowError
from karyoflow.io.atomic import atomic
from karyoflow.report.content import ASSETS

# As flags they outrank a configuration in the user's home, which may still supply a logo.
OFFLINE = ("--no-version-check", "--no-ai", "--no-megaqc-upload")
LOAD_THEN_WAIT = "import multiqc, runpy; input(); runpy.run_module('multiqc', run_name='__main__')"


@contextmanager
def multiqc(sections: Path, out: Path) -> Iterator[None]:
    """Build the page from the custom content that the block writes to `sections`. MultiQC loads meanwhile."""
    sections.mkdir(parents=True, exist_ok=True)
    with atomic(out) as draft:
        command = [sys.executable, "-X", "utf8", "-c", LOAD_THEN_WAIT, ".", "--module", "custom_content"]
        command += ["--config", str(ASSETS / "standalone.yaml"), *OFFLINE, "--quiet", "--no-data-dir"]
        command += ["--custom-css-file", str(ASSETS / "standalone.css")]
        command += ["--outdir", str(draft.parent.resolve()), "--filename", draft.name]
        pipe = subprocess.PIPE
        with subprocess.Popen(
            command, cwd=sections, stdin=pipe, stdout=pipe, stderr=pipe, encoding="utf-8"
        ) as child:
            yield  # if the block fails, the child's input closes and it exits without a page
            messages = "".join(child.communicate("\n"))
        if child.returncode or not draft.exists():
            raise KaryoflowError(f"MultiQC could not write {out}:\n{messages}")
