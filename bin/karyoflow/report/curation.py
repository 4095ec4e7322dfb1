"""What a person decided about one sample."""

from markupsafe import Markup

from karyoflow.readout.curation import decision_sentences
from karyoflow.readout.sample import Sample
from karyoflow.report.html import join, paragraph
from karyoflow.report.picker import Absent, Pane


def decision_list(sample: Sample) -> Pane:
    table = sample.uns["karyoflow"]["parameters"].get("curated", "")
    if sentences := decision_sentences(sample):
        items = join(Markup("<li>{}</li>").format(sentence) for sentence in sentences)
        lead = paragraph(f"A person decided this in {table or 'a table'}:")
        return lead + Markup("<ul>{}</ul>").format(items)
    if table:
        return paragraph(f"The table {table} changes nothing in this sample.")
    return Absent("Nobody has curated this sample.")
