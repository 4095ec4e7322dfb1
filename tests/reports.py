"""The samples of the report that the tests share, and ways to read it."""

ODD = "a#1 50% é?&"  # It has alleles, and a name that means something else in an address.
EARLY = "z <img src=x onerror=console.error(2)>.bam"  # MultiQC would trim the suffix.
FAILURES = {EARLY: "The disk is <full>.", "lost": "<b>x.bam</b> is truncated."}


def section(page, key, sample=None):
    """A section of the open report. With a `sample`, that is picked there, and its part alone returned."""
    whole = page.locator(f"#mqc-section-wrapper-karyoflow-{key}")
    if sample is None:
        return whole
    whole.locator("select").select_option(sample)
    return whole.locator(".kf-pane:visible")


def rows_of(pane):
    """The visible rows of a table, each by the headings."""
    headings = pane.locator("th").all_inner_texts()
    rows = pane.locator("tbody tr:visible").evaluate_all(
        "rows => rows.map(row => [...row.cells].map(cell => cell.textContent))"
    )
    return [dict(zip(headings, row, strict=True)) for row in rows]
