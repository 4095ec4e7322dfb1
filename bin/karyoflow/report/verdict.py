"""Whether a sample worked, and why, in a sentence."""

from collections.abc import Iterator
from typing import NamedTuple

from karyoflow.readout.evidence import count_of
from karyoflow.readout.sample import FAILED, PASSED, Sample

MAX_FAILED_SHARE = 0.4  # plate and droplet protocols ordinarily lose 10-30% of their cells
MAX_UNASSIGNED_SHARE = 0.2  # beyond this the clones no longer describe the sample
MIN_PLOIDY_CONFIDENCE = 0.8  # every copy number of the clone depends on it
MIN_CELLS = 20  # with fewer, a clone of 10% is missed in more than one sample in ten


class Verdict(NamedTuple):
    status: str  # pass, warn or fail
    reason: str


def judge(sample: Sample) -> Verdict:
    passed = (sample.fate == PASSED).sum()
    if not passed:
        return Verdict("fail", f"No cell passed QC: {_failure_reasons(sample)}.")
    if concerns := list(_concerns(sample)):
        return Verdict("warn", " ".join(concerns))
    found = f"form {count_of(len(sample.clones), 'clone')}" if sample.has_calls else "await calling"
    return Verdict("pass", f"{passed:,} of {len(sample.obs):,} cells passed QC and {found}.")


def _concerns(sample: Sample) -> Iterator[str]:
    passed, failed = (sample.fate == PASSED).sum(), (sample.fate == FAILED).sum()
    if failed > MAX_FAILED_SHARE * len(sample.obs):
        yield f"{failed:,} of {len(sample.obs):,} cells failed: {_failure_reasons(sample)}."
    if passed < MIN_CELLS:
        yield f"With only {count_of(passed, 'good cell')}, minor clones may be missed."
    if sample.var["gc"].isna().all():
        yield "GC content was not given, so its bias is not corrected."
    if not sample.has_calls:
        return
    if (unassigned := sample.members("").sum()) > MAX_UNASSIGNED_SHARE * passed:
        yield f"{unassigned:,} of {passed:,} good cells fit no clone."
    clones = sample.uns["clones"]
    if unsure := list(clones["clone"][clones["ploidy_confidence"] < MIN_PLOIDY_CONFIDENCE]):
        yield f"The ploidy of clone {', '.join(unsure)} is uncertain; the sheet can give it, if known."


def _failure_reasons(sample: Sample) -> str:
    reasons = sample.obs["qc_reason"].astype(str)
    counted = reasons[sample.fate == FAILED] if FAILED in sample.fate else reasons
    return ", ".join(f"{reason} ({cells:,})" for reason, cells in counted.value_counts().items())
