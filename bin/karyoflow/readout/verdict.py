"""Whether a sample worked, and why, in a sentence."""

from collections.abc import Iterator
from typing import NamedTuple

from karyoflow.readout.evidence import count_of
from karyoflow.readout.sample import FAILED, PASSED, Sample

MAX_FAILED_SHARE = 0.4  # Plate and droplet protocols ordinarily lose 10-30% of their cells.
MAX_UNASSIGNED_SHARE = 0.2  # Beyond this the clones no longer describe the sample.
MIN_PLOIDY_CONFIDENCE = 0.8  # Every copy number of the clone depends on it.
MIN_CELLS = 20  # With fewer, a clone of 10% is missed in more than one sample in ten.
NO_GENES = "No gene of --genes lies on an analysed contig."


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


def summary_line(sample: Sample) -> str:
    """The verdict with the numbers of cells and clones, for the end of a run."""
    status, reason = judge(sample)
    clones = f", {count_of(len(sample.clones), 'clone')}" if sample.has_calls else ""
    cells = f"{(sample.fate == PASSED).sum():,} of {count_of(len(sample.obs), 'cell')} passed QC{clones}."
    return f"{sample.name}: {status}. {cells}" + (f" {reason}" if status != "pass" else "")


def _concerns(sample: Sample) -> Iterator[str]:
    passed, failed = (sample.fate == PASSED).sum(), (sample.fate == FAILED).sum()
    if failed > MAX_FAILED_SHARE * len(sample.obs):
        yield f"{failed:,} of {len(sample.obs):,} cells failed: {_failure_reasons(sample)}."
    if passed < MIN_CELLS:
        yield f"With only {count_of(passed, 'good cell')}, minor clones may be missed."
    if sample.var["gc"].isna().all():
        yield "GC content was not given, so its bias is not corrected."
    yield from sample.uns.get("input", {}).get("warnings", [])
    if sample.has_own_genes and sample.genes.empty:
        yield NO_GENES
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
