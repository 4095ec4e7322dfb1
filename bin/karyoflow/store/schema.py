"""The result file's schema: every slot and column, and the step that first writes it.

Tests hold each step's output and docs/output.md to this declaration.
"""

from typing import Any, NamedTuple

FORMAT_VERSION = 1  # It rises when a slot is removed or changes its meaning, not when one is added.


class Slot(NamedTuple):
    step: str
    fields: tuple[str, ...] = ()  # the columns of a table, or the keys of a mapping


def added_by(step: str, names: str) -> dict[str, Slot]:
    return dict.fromkeys(names.split(), Slot(step))


def holding(step: str, fields: str) -> Slot:
    return Slot(step, tuple(fields.split()))


NO_CALL = -1  # This stands in `state` and `clone_state` for a masked bin or a cell without calls.

REPEAT = "repeat"  # This is the one value of `var["mask_reason"]` that `call` gives.
PANEL_ARTEFACT = "artefact in normals"  # The panel of normals gives this one.

# The values of `obs["qc_reason"]`.
TOO_FEW, NOISY, REPLICATING, DOUBLET = "too few fragments", "uneven coverage", "replicating", "doublet"
CURATED_OUT = "excluded by curation"
NEGATIVE, BULK = "negative", "bulk"  # These are the values of `obs["control"]`, which is empty for a cell.
CONTROL_REASONS = {NEGATIVE: "negative control", BULK: "bulk control"}

EVENT_COLUMNS: dict[str, Any] = {
    "event": object, "chr": str, "start": int, "end": int, "kind": str, "change": int, "copy_number": int,
    "focal": bool, "confidence": float, "branch": str, "clones": str, "cell": str, "cells": int,
    "peak_start": int, "peak_end": int, "in_all_cells": bool,
}  # fmt: skip
ALLELE_EVENT_COLUMNS: dict[str, Any] = {"haplotype": object, "minor_copy_number": int}
DECISION_COLUMNS: dict[str, Any] = {"kind": str, "clone": str, "before": str, "cells": int, "ploidy": float}

# X, the raw counts, comes from `assemble`. `obs` also holds the samplesheet's own columns.
SCHEMA: dict[str, dict[str, Slot]] = {
    "obs": {
        **added_by("assemble", "library given_ploidy control qc_batch"),
        **added_by("assemble", "reads_total reads_unmapped reads_secondary reads_qc_failed reads_low_mapq"),
        **added_by("assemble", "reads_duplicate reads_second_mate reads_off_bins reads_counted"),
        **added_by("assemble", "duplicate_rate complexity new_fragments doubling_gain"),
        **added_by("assemble", "fragments mapd dispersion broad_dispersion roughness s_phase_score"),
        **added_by("assemble", "min_fragments max_roughness"),
        **added_by("assemble", "qc_pass qc_reason is_s_phase is_doublet"),
        **added_by("assemble", "allele_reads"),
        **added_by("cluster", "candidate"),
        **added_by("call", "clone clone_confidence ploidy ploidy_confidence"),
        **added_by("call", "is_euploid doublet_score private_events loh_fraction"),
        **added_by("call", "automatic_clone exclude"),
        **added_by("export", "fraction_altered chromosome_errors_vs_normal arm_errors_vs_normal"),
        **added_by("export", "chromosome_errors_vs_clone arm_errors_vs_clone"),
        **added_by("export", "chromosome_errors_vs_largest arm_errors_vs_largest"),
    },
    "var": {
        **added_by("assemble", "chr start end gc map masked mask_reason annotated_weight weight"),
        "panel_level": Slot("assemble"),
        **added_by("call", "normal_state"),
    },
    "obsm": {
        "gc_curve": Slot("assemble"),
        "allele_counts": Slot("assemble"),
        "X_sctca": Slot("denoise"),
        "X_scdasfk": Slot("cluster"),
    },
    "varm": {"library_bias": Slot("assemble"), **added_by("call", "clone_state clone_haplotype_a")},
    "layers": {"denoised": Slot("denoise"), **added_by("call", "state copy haplotype_a reads_a reads_b")},
    "uns": {
        "sample": Slot("assemble"),
        "input": holding(
            "assemble",
            "kind genome sex_contigs notes warnings "
            "deduplicated_cells barcodes_seen reads_without_barcode reads_in_other_barcodes",
        ),
        "panel": holding("assemble", "files samples cells bias_sd shared_bias_sd"),
        "snps": holding("assemble", "chr position bin genotype phase_set"),
        "qc_thresholds": holding("assemble", "fragments roughness doublet_score"),
        "denoise": holding("denoise", "device steps skipped heldout_deviance"),
        "cluster": holding("cluster", "skipped"),
        "clones": holding(
            "call",
            "clone cells s_phase_cells s_phase_fraction stability ploidy ploidy_confidence ploidy_ambiguous "
            "is_euploid detection_limit_bp loh_fraction",
        ),
        "events": Slot("call", (*EVENT_COLUMNS, *ALLELE_EVENT_COLUMNS)),
        "tree": holding("call", "node parent events doubled"),
        "call": holding("call", "sex cell_detection_limit_bp"),
        "alleles": holding(
            "call", "source sites heterozygous_sites error_rate alt_share called_share warnings"
        ),
        "curation": holding("call", "decisions ranks warnings"),
        "genes": holding("export", "gene chr start end"),
        "karyoflow": holding("export", "format_version version device parameters"),
    },
}


def sheet_column(name: str) -> str:
    """The name in `obs` of a samplesheet's own column, which must not be overwritten nor hold a slash."""
    is_taken = name in SCHEMA["obs"] or name in ("cell_id", "_index")
    return f"sheet_{name}" if is_taken else name.replace("/", "_")
