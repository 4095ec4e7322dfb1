"""Pieces of a page. They are `Markup`, whose `format` and `join` escape every plain string."""

from base64 import b64encode
from collections.abc import Iterable, Mapping, Sequence
from io import BytesIO

from markupsafe import Markup
from PIL import Image

from karyoflow.plots.style import Canvas

SCREEN_DPI = 115  # The type of a figure then matches that of the page.
NEAR_WHITE = 253  # Averaged with its neighbours in the palette, the white ground comes out just below 255.
NOTHING = "\N{EN DASH}"


def join(pieces: Iterable[object], separator: str = "") -> Markup:
    return Markup(separator).join(map(Markup.escape, pieces))


def paragraph(text: str) -> Markup:
    return Markup("<p>{}</p>").format(text)


def note(text: str) -> Markup:
    return Markup('<p class="kf-note">{}</p>').format(text)


def picture(figure: Canvas, description: str) -> Markup:
    """The figure inside the page, as a PNG of 256 colours: a third of the size of a full one."""
    full = Image.frombytes("RGBA", figure.canvas.get_width_height(), figure.encode("rgba")).convert("RGB")
    pixels, data = full.quantize(method=Image.Quantize.FASTOCTREE), BytesIO()
    pixels.putpalette([255 if level >= NEAR_WHITE else level for level in pixels.getpalette() or []])
    pixels.save(data, "png")
    source = f"data:image/png;base64,{b64encode(data.getvalue()).decode()}"
    image = Markup('<img class="kf-figure" alt="{}" width="{:.0f}" height="{:.0f}" src="{}">')
    return image.format(description, *figure.get_size_inches() * SCREEN_DPI, source)


def table(rows: Sequence[Mapping[str, object]]) -> Markup:
    """A short table. The keys of the first row head the columns."""
    head = join(Markup("<th>{}</th>").format(column) for column in rows[0])
    body = join(
        Markup("<tr>{}</tr>").format(
            join(Markup("<td>{}</td>").format(row.get(key, NOTHING)) for key in rows[0])
        )
        for row in rows
    )
    whole = Markup('<table class="kf-table"><thead><tr>{}</tr></thead><tbody>{}</tbody></table>')
    return Markup('<div class="kf-scroll">{}</div>').format(whole.format(head, body))


def chip(text: str, colour: str) -> Markup:
    return Markup('<span class="kf-chip" style="background:{}">{}</span>').format(colour, text)


def bar(parts: Iterable[tuple[str, float, str]]) -> Markup:
    """One stacked bar from (label, share of the whole, colour). Only wide parts show their label."""
    part = Markup('<span style="width:{:.2%};background:{}" title="{}">{}</span>')
    return Markup('<span class="kf-bar">{}</span>').format(
        join(
            part.format(share, colour, label, label if share > 0.013 * len(label) else "")
            for label, share, colour in parts
            if share > 0
        )
    )


def sample_link(name: str) -> Markup:
    return Markup('<button class="kf-pick" data-sample="{0}">{0}</button>').format(name)


def by_sample(panes: Mapping[str, Markup]) -> Markup:
    """One sample's pane at a time, so that the report is as long for 24 samples as for one."""
    options = join(Markup('<option value="{0}">{0}</option>').format(name) for name in panes)
    picker = Markup(
        '<div class="kf-picker"><label>Sample <select>{}</select></label>'
        '<button data-step="-1" aria-label="Previous sample">&lsaquo;</button>'
        '<button data-step="1" aria-label="Next sample">&rsaquo;</button></div>'
    ).format(options)
    shown = join(
        Markup('<div class="kf-pane" data-sample="{}"{}>{}</div>').format(name, " hidden" * bool(rank), pane)
        for rank, (name, pane) in enumerate(panes.items())
    )
    return Markup('<div class="kf-samples">{}{}</div>').format(picker if len(panes) > 1 else "", shown)
