"""The steps of a run, in order. The options, the command line and both schedulers follow this list.

A step NAME is the function `karyoflow.stages.NAME.NAME`, the command `karyoflow NAME` and the Nextflow module
`modules/local/NAME`.
"""

from typing import Literal, NamedTuple


class Step(NamedTuple):
    name: str
    scope: Literal["run", "batch", "sample"]  # It runs once for each of these.
    makes_part: bool = False  # It adds a part to the sample's earlier ones.
    is_stage: bool = True  # `--until` can name it. The others run as the stages need them.


PIPELINE = (
    Step("plan", "run", is_stage=False),
    Step("bins", "run"),
    Step("snps", "sample", is_stage=False),
    Step("count", "batch"),
    Step("assemble", "sample", makes_part=True),
    Step("denoise", "sample", makes_part=True),
    Step("cluster", "sample", makes_part=True),
    Step("call", "sample", makes_part=True),
    Step("export", "sample", is_stage=False),
    Step("report", "run"),
)

STEPS = tuple(step.name for step in PIPELINE)
STAGES = tuple(step.name for step in PIPELINE if step.is_stage)
PART_STEPS = tuple(step.name for step in PIPELINE if step.makes_part)
