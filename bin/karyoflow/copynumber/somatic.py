"""Which of the events that every cell has are absent from the panel of normals."""

import numpy as np
import pandas as pd
from scipy.ndimage import uniform_filter1d

ORDINARY_SHARE = 0.95  # Germline variants and artefacts take up less than the rest of a panel's genome.


def mark_somatic(events: pd.DataFrame, var: pd.DataFrame) -> pd.DataFrame:
    """The `events`, with `in_all_cells` cleared where `var["panel_level"]` measures one and lacks it."""
    if "panel_level" not in var or var["panel_level"].isna().all():
        return events
    called = var[~var["masked"].to_numpy(bool)]
    stays = [event.in_all_cells and not panel_lacks(event, called) for _, event in events.iterrows()]
    return events.assign(in_all_cells=np.array(stays, bool))


def panel_lacks(event: pd.Series, var: pd.DataFrame) -> bool:
    """Whether the panel is nearer to normal than to the event, and precise enough to tell the two apart."""
    at_peak = (var["chr"] == event["chr"]) & var["start"].between(event["peak_start"], event["peak_end"])
    levels = var["panel_level"][at_peak]
    if levels.count() <= len(levels) / 2:
        return False
    departure = np.sign(event["change"]) * (levels.mean() - 1)
    # A germline variant moves a normal by half or more. An artefact moves it as much as it does the sample.
    copies_before = max(event["copy_number"] - event["change"], 1)
    if_shared = min(abs(event["change"]) / copies_before, 0.5)
    margin = ordinary_departure(var["panel_level"].dropna().to_numpy(float), levels.count())
    return bool(departure < if_shared / 2 and departure + margin < if_shared)


def ordinary_departure(levels: np.ndarray, n_bins: int) -> float:
    """How far bias and noise take the panel's mean level over so many bins."""
    return float(np.quantile(np.abs(uniform_filter1d(levels, n_bins) - 1), ORDINARY_SHARE))
