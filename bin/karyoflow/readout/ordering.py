"""The order in which a reader expects a column's values: times, doses, dates and stages of treatment."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import datetime

from natsort import natsort_keygen, ns

# Times are in hours and concentrations in nanomoles a litre. A lone m could be minutes or months.
UNITS = {
    **dict.fromkeys(("min", "minute"), 1 / 60),
    **dict.fromkeys(("h", "hr", "hour"), 1),
    **dict.fromkeys(("d", "day"), 24),
    **dict.fromkeys(("w", "wk", "week"), 7 * 24),
    **dict.fromkeys(("mo", "month"), 730.5),
    **dict.fromkeys(("y", "yr", "year"), 8766),
    **{"pm": 1e-3, "nm": 1, "um": 1e3, "\N{GREEK SMALL LETTER MU}m": 1e3, "mm": 1e6},
}
UNIT = "|".join(UNITS)
QUANTITY = re.compile(
    rf"(?:(?P<before>{UNIT})s?[ _]?)?(?P<number>[+-]?\d*[.,]?\d+(?:e[+-]?\d+)?)[ _]?(?:(?P<after>{UNIT})s?)?"
)
# Values with none of these words have the rank 0.
STAGES = {
    **dict.fromkeys(("normal", "control", "ctrl", "untreated", "vehicle", "dmso", "parental"), -2),
    **dict.fromkeys(("pre", "pretreatment", "before", "baseline", "diagnosis", "primary", "early"), -1),
    **dict.fromkeys(("post", "posttreatment", "after", "late", "remission"), 1),
    **dict.fromkeys(("relapse", "recurrence", "progression", "metastasis"), 2),
}
DATE_FORMATS = ("%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y")  # Dates that begin with the year sort as they are.

_natural = natsort_keygen(alg=ns.FLOAT | ns.IGNORECASE)


def in_order(values: Iterable[str]) -> list[str]:
    """The distinct values, such as `pre, 12h, 2d, 10d, relapse`. An empty one comes last."""
    distinct = sorted(set(values))
    given = [value for value in distinct if value]
    return (_by_date(given) or sorted(given, key=_rank)) + [""] * ("" in distinct)


def _by_date(values: list[str]) -> list[str]:
    """Empty unless all are dates, and their order is the same in every format that fits."""
    orders = set()
    for spelling in DATE_FORMATS:
        with suppress(ValueError):
            dates = {value: datetime.strptime(value, spelling) for value in values}
            orders.add(tuple(sorted(values, key=dates.__getitem__)))
    return list(orders.pop()) if len(orders) == 1 else []


def _rank(value: str) -> tuple[object, ...]:
    text = value.casefold().strip()
    stage = next((STAGES[word] for word in re.findall("[a-z]+", text) if word in STAGES), 0)
    if found := QUANTITY.fullmatch(text):
        unit = UNITS.get(found["after"] or found["before"], 1)
        return stage, False, float(found["number"].replace(",", ".")) * unit
    return stage, True, _natural(value)
