"""Whether a sample worked, and why, in a few sentences."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from karyoflow.readout.changes import clone_directions
from karyoflow.readout.curation import decision_sentences
from karyoflow.readout.evidence import count_of
from karyoflow.readout.sample import CONTROL, EXCLUDED, FAILED, PASSED, Sample

MAX_FAILED_SHARE = 0.4  # Plate and droplet protocols ordinarily lose 10-30% of their cells.
MAX_UNASSIGNED_SHARE = 0.2  # Beyond this the clones no longer describe the sample.
MIN_PLOIDY_CONFIDENCE = 0.8  # Every copy number of the clone depends on it.
MIN_CELLS = 20  # With fewer, a clone of 10% is missed in more than one sample in ten.
NEAR_NORMAL = 0.2  # This share of the genome is about four chromosomes. Most carcinomas have changed more.
NO_GENES = "No gene of --genes lies on an analysed contig."


class Verdict(NamedTuple):
    status: str  # pass, warn or fail
    reason: str


def judge(sample: Sample) -> Verdict:
    """The reason gives any concerns, and then accounts for every cell."""
    if PASSED not in sample.fate:
        return Verdict("fail", " ".join([f"No cell passed QC: {_by_reason(sample)}.", *_warnings(sample)]))
    concerns = list(_concerns(sample))
    return Verdict("warn" if concerns else "pass", " ".join([*concerns, *_census(sample)]))


def summary_line(sample: Sample) -> str:
    """The verdict with the numbers of cells and clones, for the end of a run."""
    status, reason = judge(sample)
    clones = f", {count_of(len(sample.clones), 'clone')}" if sample.has_calls else ""
    cells = f"{_passed(sample)}{clones}."
    remarks = [reason] if status == "fail" else [*_curation(sample), *_concerns(sample)]
    return " ".join([f"{sample.name}: {status}.", cells, *remarks])


def _passed(sample: Sample) -> str:
    """Of the cells that were left to QC, which are neither controls nor excluded."""
    judged = sample.n_cells - (sample.fate == EXCLUDED).sum()
    return f"{(sample.fate == PASSED).sum():,} of {count_of(judged, 'cell')} passed QC"


def _curation(sample: Sample) -> Iterator[str]:
    if decisions := decision_sentences(sample):
        excluded = (sample.fate == EXCLUDED).sum()
        cells = f", with {count_of(excluded, 'further cell')} excluded" if excluded else ""
        yield f"Curated: {count_of(len(decisions), 'decision')}{cells}."


def _census(sample: Sample) -> Iterator[str]:
    passed, unassigned = (sample.fate == PASSED).sum(), sample.members("").sum()
    cells, clones = _passed(sample), count_of(len(sample.clones), "clone")
    if not sample.has_calls:
        yield f"{cells} and await calling."
    elif unassigned:
        yield f"{cells}: {passed - unassigned:,} in {clones} and {unassigned:,} in none."
    else:
        yield f"{cells} and form {clones}."
    if _has_no_tumour(sample):
        yield from _few_cells(sample)
    if reasons := _by_reason(sample):
        yield f"Left out: {reasons}."
    yield from _curation(sample)
    if controls := Counter(sorted(sample.obs["qc_reason"].astype(str)[sample.fate == CONTROL])):
        yield f"Not counted as cells: {' and '.join(count_of(n, kind) for kind, n in controls.items())}."


def _concerns(sample: Sample) -> Iterator[str]:
    passed, failed = (sample.fate == PASSED).sum(), (sample.fate == FAILED).sum()
    if failed > MAX_FAILED_SHARE * sample.n_cells:
        commonest = sample.obs["qc_reason"][sample.fate == FAILED].value_counts().idxmax()
        yield f"{failed / sample.n_cells:.0%} of the cells failed, most often for {commonest}."
    has_no_tumour = _has_no_tumour(sample)
    if not has_no_tumour:
        yield from _few_cells(sample)
    if sample.var["gc"].isna().all():
        yield "GC content was not given, so its bias is not corrected."
    yield from _warnings(sample)
    if sample.has_own_genes and sample.genes.empty:
        yield NO_GENES
    if not sample.has_calls:
        return
    if (unassigned := sample.members("").sum()) > MAX_UNASSIGNED_SHARE * passed and not has_no_tumour:
        yield f"{unassigned:,} of {passed:,} good cells fit no clone."
    clones = sample.uns["clones"]
    if unsure := list(clones["clone"][clones["ploidy_confidence"] < MIN_PLOIDY_CONFIDENCE]):
        named = f"{'clones' if len(unsure) > 1 else 'clone'} {', '.join(unsure)}"
        yield f"The ploidy of {named} is uncertain; the sheet can give it, if known."


def _has_no_tumour(sample: Sample) -> bool:
    """Whether every clone is near the normal karyotype, as in an embryo or in normal cells under a drug.

    Clones are not what such a sample is about, so neither few cells nor cells without a clone are a concern.
    """
    if not sample.has_calls:
        return False
    altered_bp = (clone_directions(sample) != 0) @ sample.called_bp
    return bool((altered_bp <= NEAR_NORMAL * sample.called_bp.sum()).all())


def _few_cells(sample: Sample) -> Iterator[str]:
    if (passed := (sample.fate == PASSED).sum()) < MIN_CELLS:
        yield f"With only {count_of(passed, 'good cell')}, minor clones may be missed."


def _warnings(sample: Sample) -> list[str]:
    """Those that the steps stored in the result."""
    return [
        text
        for slot in ("input", "alleles", "curation")
        for text in sample.uns.get(slot, {}).get("warnings", [])
    ]


def _by_reason(sample: Sample) -> str:
    """The cells that did not pass, such as `replicating (12), too few fragments (3)`."""
    is_left_out = ~np.isin(sample.fate, [PASSED, EXCLUDED, CONTROL])
    reasons = Counter(sorted(sample.obs["qc_reason"].astype(str)[is_left_out]))
    return ", ".join(f"{reason} ({cells:,})" for reason, cells in reasons.most_common())
