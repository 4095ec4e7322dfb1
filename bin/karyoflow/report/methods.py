"""How one sample was analysed."""

from markupsafe import Markup

from karyoflow.readout.curation import decision_sentences
from karyoflow.readout.evidence import count_of
from karyoflow.readout.regions import format_length
from karyoflow.readout.sample import PASSED, Sample
from karyoflow.report.alleles import allele_sentences
from karyoflow.report.html import folded, join, note, paragraph, table, wrapped
from karyoflow.store.schema import PANEL_ARTEFACT

SCTCA = "scTCA (Yu, Liu and Li, doi:10.1093/bib/bbae577)"
SCDASFK = "scDASFK (Su, Lin, Wang, Tan and Zheng, doi:10.1093/bib/bbad021)"


def methods(sample: Sample) -> Markup:
    """A paragraph to adapt for a paper, what was skipped, and every parameter."""
    about = sample.uns["karyoflow"]
    remarks = [*sample.uns.get("input", {}).get("notes", [])]
    remarks += [sample.uns[stage]["skipped"] for stage in ("denoise", "cluster") if stage in sample.uns]
    given = [
        {"Option": "--" + name.replace("_", "-"), "Value": wrapped(str(value))}
        for name, value in sorted(about["parameters"].items())
        if value != ""
    ]
    parameters = folded("Parameters", table(given))
    return paragraph(" ".join(_sentences(sample))) + join(map(note, filter(None, remarks))) + parameters


def _panel_sentences(sample: Sample) -> list[str]:
    normals, panel = sample.normals, sample.uns["panel"]
    sources = ", ".join(
        f"{row.samples} ({row.files}, {count_of(row.cells, 'cell')})" for row in normals.itertuples()
    )
    measured = sample.var["panel_level"][~sample.var["masked"]].notna().mean()
    artefacts = (sample.var["mask_reason"] == PANEL_ARTEFACT).sum()
    return [
        f"The panel of normals was {count_of(normals['cells'].sum(), 'euploid cell')} of {sources}.",
        f"It measured {measured:.0%} of the unmasked bins, and masked {count_of(artefacts, 'bin')}.",
        f"Its bias had a standard deviation of {panel['bias_sd']:.1%}, and the part that this sample shared "
        f"and was corrected for, {panel['shared_bias_sd']:.1%}.",
        "An event of all cells that the normals lack is taken for somatic, but only the donor's own normal "
        "rules out a rare germline variant.",
    ]


def _sentences(sample: Sample) -> list[str]:
    about, thresholds = sample.uns["karyoflow"], sample.uns["qc_thresholds"]
    bins = f"{len(sample.var):,} bins of {format_length(sample.bin_size)}"
    text = [
        f"Copy number was analysed with karyoflow {about['version']} (seed {about['parameters']['seed']})."
    ]
    if sample.bins.assembly:
        text.append(f"Coordinates are those of {sample.bins.assembly}.")
    if "reads_counted" in sample.obs:
        text.append(
            "Each fragment with a primary, non-duplicate alignment of mapping quality "
            f"{about['parameters']['min_mapq']} or more was counted once, in {bins}."
        )
    else:
        text.append(f"Counts were read from a matrix with {bins}.")
    biases = {"GC content": "gc", "mappability": "map"}
    corrected = ["depth", *(name for name, column in biases.items() if sample.var[column].notna().any())]
    text += [
        f"{sample.var['masked'].mean():.1%} of the bins were masked, and the rest corrected for "
        f"{' and '.join(filter(None, [', '.join(corrected[:-1]), corrected[-1]]))}.",
        f"Of {count_of(sample.n_cells, 'cell')}, {(sample.fate == PASSED).sum():,} passed quality control, "
        f"which required {thresholds['fragments']:,.0f} fragments and even coverage, and set aside "
        f"replicating cells{' and doublets' if sample.has_calls else ''}.",
    ]
    if len(sample.normals):
        text += _panel_sentences(sample)
    if sample.ran("denoise"):
        training = f"{sample.uns['denoise']['steps']:,} steps on {about['device'].upper()}"
        text.append(f"Profiles were denoised with an adaptation of {SCTCA}, trained for {training}.")
    if sample.ran("cluster"):
        text.append(f"Candidate clones were proposed by an adaptation of {SCDASFK}.")
    if sample.has_calls:
        number = "set by the user" if about["parameters"]["clones"] else "found from the data"
        decisions = decision_sentences(sample)
        n_clones = sample.obs["automatic_clone"].nunique() if decisions else len(sample.clones)
        text += [
            f"The raw counts of each clone were pooled and segmented at bin resolution, and each cell was "
            f"tested against its clone for private events. The number of clones, {n_clones}, was "
            f"{number}.",
            *allele_sentences(sample),
            *(["A person then curated the result.", *decisions] if decisions else []),
        ]
    return text
