"""What an earlier release did not write, derived from what it did."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from karyoflow.store.names import join_names


def complete_events(uns: Mapping[str, Any]) -> pd.DataFrame:
    """`uns["events"]`. Release 0.1.0 placed no peaks, and marked no event as being in all cells."""
    events = uns["events"].reset_index(drop=True)
    derived = {
        "peak_start": events["start"],
        "peak_end": events["end"],
        "in_all_cells": events["clones"] == join_names(uns["clones"]["clone"]),
    }
    return events.assign(**{name: column for name, column in derived.items() if name not in events})
