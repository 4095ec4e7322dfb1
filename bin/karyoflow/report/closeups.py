"""Close-ups of one sample's strongest focal events."""

from markupsafe import Markup, escape

from karyoflow.plots.closeup import closeup
from karyoflow.readout.evidence import count_of
from karyoflow.readout.focal import Focal, event_name, gene_label, strongest_focal
from karyoflow.readout.names import kind_name
from karyoflow.readout.regions import Region, format_length
from karyoflow.readout.sample import Sample
from karyoflow.readout.tree import nearest_without
from karyoflow.report.events import carriers
from karyoflow.report.html import join, note, picture
from karyoflow.report.links import link
from karyoflow.store.names import split_names

MAX_CLOSEUPS = 4  # The explorer shows any other.
CLOSEUP_INCHES = 5.4  # Two stand side by side.


def closeups(sample: Sample) -> Markup:
    cards = [_closeup(sample, focal) for focal in strongest_focal(sample)[:MAX_CLOSEUPS]]
    if not cards:
        return note("No focal event stands out. The detection limits below say what could have been seen.")
    return Markup('<div class="kf-cards">{}</div>').format(join(cards))


def _closeup(sample: Sample, focal: Focal) -> Markup:
    """A carrier above its closest relative without the event, or a cell above its own clone."""
    event, place = focal.event, focal.place
    if event["cell"]:
        cells, where = [event["cell"]], "cell " + link(event["cell"], cell=event["cell"])
        clones = [clone for clone in sample.clone[sample.obs.index == event["cell"]] if clone]
    else:
        cells, where = [], escape(f"{carriers(sample, event)} ({count_of(event['cells'], 'cell')})")
        relative = nearest_without(sample, focal.clone, split_names(event["clones"]))
        clones = [clone for clone in (focal.clone, relative) if clone]
    figure = closeup(sample, place.flanked(sample), clones, cells, place, CLOSEUP_INCHES)
    title = f"{event_name(sample, event)}: {kind_name(event['kind'])}, copy number {focal.copies}"
    size = format_length(place.end - place.start + 1)
    details = [
        f"{event['event']}, {place} ({size})",
        "In " + where + f", confidence {event['confidence']:.2f}",
    ]
    if (peak := Region(place.chr, event["peak_start"], event["peak_end"])) != place:
        details.insert(1, f"Peak at {peak}")
    named = gene_label(sample, event).split("/")
    if genes := [
        link(gene, gene=gene) for gene in sample.genes["gene"][sample.genes["gene"].isin(named)].unique()
    ]:
        details[0] += ", over " + join(genes, ", ")
    card = Markup("<figure><figcaption><b>{}</b><br>{}</figcaption>{}</figure>")
    return card.format(link(title, event=event["event"]), join(details, "<br>"), picture(figure, title))
