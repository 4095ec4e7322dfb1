"""Running MultiQC."""

import os
import subprocess
import sys
from pathlib import Path

from karyoflow.errors import KaryoflowError
from karyoflow.io.atomic import atomic
from karyoflow.report.content import ASSETS

# As flags they outrank a configuration in the user's home, which may still supply a logo.
OFFLINE = ("--no-version-check", "--no-ai", "--no-megaqc-upload")


def run_multiqc(sections: Path, out: Path) -> None:
    """Build the page from a folder of custom content.

    MultiQC runs as a child because it keeps global state and takes over the root logger.
    """
    with atomic(out) as draft:
        command = [sys.executable, "-m", "multiqc", ".", *OFFLINE, "--module", "custom_content"]
        command += ["--config", str(ASSETS / "standalone.yaml"), "--quiet", "--no-data-dir"]
        command += ["--custom-css-file", str(ASSETS / "standalone.css")]
        command += ["--outdir", str(draft.parent.resolve()), "--filename", draft.name]
        finished = subprocess.run(
            command, cwd=sections, env=os.environ | {"PYTHONUTF8": "1"}, capture_output=True, encoding="utf-8"
        )
        if finished.returncode or not draft.exists():
            raise KaryoflowError(f"MultiQC could not write {out}:\n{finished.stdout}{finished.stderr}")
