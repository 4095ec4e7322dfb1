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
    full = Image.fromarray(figure.pixels()).convert("RGB")
    pixels, data = full.quantize(method=Image.Quantize.FASTOCTREE), BytesIO()
    pixels.putpalette([255 if level >= NEAR_WHITE else level for level in pixels.getpalette() or []])
    pixels.save(data, "png")
    source = f"data:image/png;base64,{b64encode(data.getvalue()).decode()}"
    image = Markup('<img alt="{}" width="{:.0f}" height="{:.0f}" src="{}">')
    image = image.format(description, *figure.get_size_inches() * SCREEN_DPI, source)
    return Markup('<button class="kf-figure" title="Enlarge">{}</button>').format(image)


def folded(summary: str, content: Markup, *, is_open: bool = False) -> Markup:
    return Markup("<details{}><summary>{}</summary>{}</details>").format(" open" * is_open, summary, content)


def table(rows: Sequence[Mapping[str, object]]) -> Markup:
    """The keys of the first row head the columns."""
    body = join(Markup("<tr>{}</tr>").format(cells(row.values())) for row in rows)
    return framed(rows[0], Markup("<tbody>{}</tbody>").format(body))


def cells(values: Iterable[object]) -> Markup:
    return join(Markup("<td>{}</td>").format(value) for value in values)


def framed(headings: Iterable[object], bodies: Markup) -> Markup:
    """A table of ready `tbody` elements, which scrolls sideways if it must."""
    head = join(Markup("<th>{}</th>").format(heading) for heading in headings)
    whole = Markup('<table class="kf-table"><thead><tr>{}</tr></thead>{}</table>').format(head, bodies)
    return Markup('<div class="kf-scroll">{}</div>').format(whole)


def wrapped(text: str) -> Markup:
    """Text in a table that may take several lines."""
    return Markup('<span class="kf-wrap">{}</span>').format(text)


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
