"""What more sequencing would bring, from how many times each molecule was read.

Neither estimator assumes that molecules are amplified evenly, as the Lander-Waterman equation does.
"""

import numpy as np

# These are all fragments, the distinct ones, and those read once, twice or an odd number of times.
COPY_TALLIES = ("read", "distinct", "once", "twice", "odd")
READ, DISTINCT, ONCE, TWICE, ODD = range(len(COPY_TALLIES))

# Once duplicates are removed, a few fragments still share an end by chance: 0.2% in real Strand-seq cells.
LEAST_DUPLICATE_RATE = 0.02


def complexity_columns(copies: np.ndarray, has_marks: np.ndarray) -> dict[str, np.ndarray]:
    """Columns of the cell table from `COPY_TALLIES`, (cells, tallies). They are NaN where nothing is known.

    A cell with next to no duplicates may have had them removed, unless it `has_marks`.
    """
    read, distinct, once, twice, odd = np.where(copies[:, [READ]] > 0, copies, np.nan).T
    duplicate_rate = 1 - distinct / read

    # Good and Toulmin: as many reads again find f1 - f2 + f3 - ... new molecules, where fk were read k times.
    even = distinct - odd
    new = np.clip(odd - even, 0, once)
    # Chao's lower bound on the molecules that were never read, in its form for small counts.
    unread = np.maximum(once * (once - 1) / (2 * (twice + 1)), new)

    forecast = {
        "complexity": np.rint(distinct + unread),
        "new_fragments": new,
        "doubling_gain": new / distinct,
    }
    is_known = has_marks | (duplicate_rate >= LEAST_DUPLICATE_RATE)
    known = {name: np.where(is_known, values, np.nan) for name, values in forecast.items()}
    return {"duplicate_rate": duplicate_rate, **known}
