"""The samtools and bcftools that come with pysam."""

import os
import subprocess
import sys
from typing import IO

RUN_COMMAND = (
    "import importlib, sys; "
    "getattr(importlib.import_module('pysam.' + sys.argv[1]), sys.argv[2])(*sys.argv[3:], catch_stdout=False)"
)


def start_tool(
    tool: str, *arguments: str, stdin: int | None = None, stderr: int | IO[bytes] = subprocess.DEVNULL
) -> subprocess.Popen[bytes]:
    """Start `samtools` or `bcftools` in a process of its own, where it cannot look a reference up."""
    offline = os.environ | {"REF_PATH": os.devnull, "REF_CACHE": os.devnull}
    command = [sys.executable, "-P", "-c", RUN_COMMAND, tool, *arguments]
    return subprocess.Popen(command, stdin=stdin, stdout=subprocess.PIPE, stderr=stderr, env=offline)
