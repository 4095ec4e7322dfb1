"""The sections that set the samples' calls side by side."""

from collections.abc import Sequence

import pandas as pd
from markupsafe import Markup

from karyoflow.plots.frequencies import frequency_figure
from karyoflow.plots.style import ALLELE_COLOURS, INK, STATE_COLOURS
from karyoflow.readout.alleles import Balance
from karyoflow.readout.cohort.drivers import UNCHANGED
from karyoflow.readout.cohort.tables import Cohort
from karyoflow.readout.evidence import count_of
from karyoflow.report.html import NOTHING, join, note, paragraph, picture, table, wrapped
from karyoflow.report.instability import rate_tables
from karyoflow.store.names import split_names
from karyoflow.store.outputs import COHORT_FILES

MAX_GENES = 30
# Each kind of change has a label, a ground and an ink.
CHANGES = {
    "amplification": ("amp", STATE_COLOURS[6], "#fff"),
    "gain": ("gain", STATE_COLOURS[3], INK),
    "deletion": ("del", "#08519c", "#fff"),
    "loss": ("loss", STATE_COLOURS[1], INK),
    "loh": ("LOH", ALLELE_COLOURS[Balance.MORE_A], INK),
}


def cohort_sections(cohort: Cohort) -> dict[str, Markup]:
    """By key of `SECTIONS`."""
    whole = cohort.error_rates[cohort.error_rates["column"] == ""]
    frequencies = picture(frequency_figure(cohort.frequencies), "Frequency of gains and losses")
    return {
        "frequencies": frequencies + _in_file("frequencies"),
        "drivers": _drivers(cohort.drivers, whole["sample"].unique().tolist()),
        "cohort_rates": rate_tables(whole, whole["sample"].rename("Sample")) + _in_file("error_rates"),
    }


def _in_file(table: str, remark: str = "") -> Markup:
    return paragraph(Markup("{}The whole table is <code>{}</code>.").format(remark, COHORT_FILES[table]))


def _drivers(drivers: pd.DataFrame, samples: Sequence[str]) -> Markup:
    """Genes are rows, and samples columns."""
    if drivers.empty:
        return note(
            "No clone has changed a cancer gene. They are built in for hg19 and hg38; --genes gives others."
        )
    genes, rows = drivers["gene"].unique(), []
    for gene, found in drivers[drivers["gene"].isin(genes[:MAX_GENES])].groupby("gene", sort=False):
        by_sample = {row.sample: _change(row) for row in found.itertuples()}
        row: dict[str, object] = {
            "Gene": Markup("<i>{}</i> <small>{}</small>").format(gene, found["role"].max()),
            "Samples": f"{found['sample'][found['change'] != UNCHANGED].nunique()} of {len(by_sample)}",
        }
        rows.append(row | {wrapped(name): by_sample.get(name, "?") for name in samples})
    rest = f"These are the first {MAX_GENES} of {count_of(len(genes), 'gene')}. " * (len(genes) > MAX_GENES)
    return Markup('<div class="kf-drivers">{}</div>').format(table(rows)) + _in_file("drivers", rest)


def _change(row: pd.Series) -> Markup | str:
    if row.change == UNCHANGED:
        return NOTHING
    label, ground, ink = CHANGES[row.change]
    details = f"{row.change}, copy number {row.copy_number}, in clone {', '.join(split_names(row.clones))}"
    mark = Markup('<span class="kf-copies" style="background:{};color:{}" title="{}">{}</span>')
    copies = f" \N{MULTIPLICATION SIGN}{row.copy_number}" * (row.change == "amplification")
    share = "all *" if row.in_all_cells else f"{row.share:.0%}" if row.share >= 0.01 else "<1%"
    return join(
        [mark.format(ground, ink, details, label + copies), Markup("<small>{}</small>").format(share)], " "
    )
