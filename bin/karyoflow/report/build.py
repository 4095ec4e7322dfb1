"""Running MultiQC, as a child process because it keeps global state and takes over the root logger."""

import subprocess
import sys
from pathlib import Path

from karyoflow.errors import KaryoflowError
from karyoflow.report.content import ASSETS
from karyoflow.store.atomic import atomic
from karyoflow.store.outputs import LINKS

# As flags they outrank a configuration in the user's home, which may still supply a logo.
OFFLINE = ("--no-version-check", "--no-ai", "--no-megaqc-upload")


def run_multiqc(sections: Path, out: Path) -> None:
    """Build the page from the custom content in the folder `sections`."""
    with atomic(out) as draft:
        command = [sys.executable, "-P", "-X", "utf8", "-m", "multiqc", ".", "--module", "custom_content"]
        command += ["--config", str(ASSETS / "standalone.yaml"), *OFFLINE, "--quiet", "--no-data-dir"]
        command += ["--custom-css-file", str(ASSETS / "standalone.css"), "--custom-css-file", LINKS]
        command += ["--outdir", str(draft.parent.resolve()), "--filename", draft.name]
        child = subprocess.run(command, cwd=sections, capture_output=True, encoding="utf-8", check=False)
        if child.returncode or not draft.exists():
            raise KaryoflowError(f"MultiQC could not write {out}:\n{child.stdout}{child.stderr}")
