"""The explorer, driven with a pointer and a keyboard."""

import re
from urllib.parse import parse_qsl, urlencode, urlsplit

from playwright.sync_api import expect

NEXT_FRAME = "new Promise(painted => requestAnimationFrame(() => setTimeout(painted)))"
GO_TO = "view => { history.pushState(null, '', `#${view}`); dispatchEvent(new Event('hashchange')) }"
FIELDS = "rows => rows.map(row => [...row.cells].filter(cell => !cell.hidden).map(cell => cell.textContent))"


class Explorer:
    def __init__(self, page):
        self.page = page
        self.figure, self.heatmap = page.locator("#figure svg"), page.locator("#figure canvas").first
        page.locator("#tabs a").first.wait_for()

    def settle(self):
        self.page.evaluate(NEXT_FRAME)

    def show(self, **view):
        """Go to an address, and show it anew if it is the present one."""
        self.page.evaluate(GO_TO, urlencode(view))
        self.settle()
        return self

    @property
    def view(self):
        """What the address holds."""
        return dict(parse_qsl(urlsplit(self.page.evaluate("location.href")).fragment))

    def search(self, text):
        box = self.page.get_by_role("combobox", name="Search")
        box.fill(text)
        box.press("Enter")

    def choose(self, menu, value):
        self.page.get_by_label(menu, exact=True).select_option(value)
        self.settle()

    def point(self, across, down):
        """The place on the screen that lies these shares into the heatmap."""
        box = self.heatmap.bounding_box()
        return box["x"] + across * box["width"], box["y"] + down * box["height"]

    def hover(self, x, y):
        """The lines of the tooltip."""
        self.page.mouse.move(x, y)
        return self.page.get_by_role("tooltip").locator("div").all_text_contents()

    def drag(self, start, end):
        self.page.mouse.move(*start)
        self.page.mouse.down()
        self.page.mouse.move(*end, steps=3)
        self.page.mouse.up()
        self.settle()

    def colours(self, down):
        """The heatmap's row of pixels at a share of its height, as `#rrggbb`."""
        row = self.heatmap.evaluate(
            "(canvas, down) => [...canvas.getContext('2d')"
            ".getImageData(0, Math.floor(down * canvas.height), canvas.width, 1).data]",
            down,
        )
        return [f"#{bytes(row[at : at + 3]).hex()}" for at in range(0, len(row), 4)]

    def labels(self):
        """The figure's texts, in the order in which they were drawn."""
        return self.figure.locator("text").all_text_contents()

    def card(self, title):
        card = self.page.locator(".card", has=self.page.get_by_role("heading", level=2, name=title))
        expect(card).to_be_visible()
        return card

    def rows(self, scope=None):
        """The rows of a table, each by the headings."""
        table = (scope or self.page.locator("#table")).locator("table").first
        headings = table.locator("thead tr").first.evaluate_all(FIELDS)[0]
        return [
            dict(zip(headings, row, strict=True)) for row in table.locator("tbody tr").evaluate_all(FIELDS)
        ]

    def save(self, button):
        with self.page.expect_download() as saving:
            self.page.get_by_role("button", name=button).click()
        return saving.value


def place_in(text):
    """The first coordinates in a text, as (chromosome, start, end)."""
    chromosome, start, end = re.search(r"(chr\w+):([\d,]+)-([\d,]+)", text).groups()
    return chromosome, int(start.replace(",", "")), int(end.replace(",", ""))


def number_in(lines, label):
    """The number that follows a label in a tooltip."""
    return float(re.search(rf"{label}: ([\d.]+)", "\n".join(lines))[1])
