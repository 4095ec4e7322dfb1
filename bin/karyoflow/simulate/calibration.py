"""Whether calls are right as often as their confidence says."""

import numpy as np
import pandas as pd

from karyoflow.simulate.accuracy import has_right_ploidy
from karyoflow.simulate.truth import Truth
from karyoflow.store.names import split_names

CONFIDENCE_EDGES = [0, 0.5, 0.7, 0.9, 0.99, 1]


def event_verdicts(
    events: pd.DataFrame, cells: pd.DataFrame, called: np.ndarray, truth: Truth
) -> pd.DataFrame:
    """An event is right if its cells' calls lie nearer to the truth with it than they would without it.

    A copy-neutral event is right if the truth mostly has the minor copy number that it leaves.
    """
    on_contig, verdicts = {name: truth.chrom == name for name in events["chr"].unique()}, []
    for event in events.itertuples():
        inside = on_contig[event.chr] & (truth.end >= event.peak_start) & (truth.end <= event.peak_end)
        carriers = cells.index == event.cell if event.cell else cells["clone"].isin(split_names(event.clones))
        if not (inside.any() and carriers.any()):
            continue
        place = np.ix_(carriers, inside)
        if event.change:
            error = called[place] - truth.state[place]
            verdicts.append((event.confidence, np.abs(error).sum() < np.abs(error - event.change).sum()))
        elif truth.haplotype_a is not None:
            minor = np.minimum(truth.haplotype_a[place], truth.state[place] - truth.haplotype_a[place])
            verdicts.append((event.confidence, np.mean(minor == event.minor_copy_number) > 0.5))
    return pd.DataFrame(verdicts, columns=["confidence", "right"])


def verdicts(events: pd.DataFrame, cells: pd.DataFrame, called: np.ndarray, truth: Truth) -> pd.DataFrame:
    """Every `call` with its `confidence`, and whether it is `right`.

    A cell's clone is right if its true clone is the commonest among the cells that were put with it.
    """
    true = pd.Series(truth.clone, cells.index)
    commonest = true.groupby(cells["clone"], observed=True).transform(lambda clones: clones.mode()[0])
    tables = {
        "event": event_verdicts(events, cells, called, truth),
        "clone": pd.DataFrame({"confidence": cells["clone_confidence"], "right": true == commonest}).dropna(),
        "ploidy": pd.DataFrame(
            {"confidence": cells["ploidy_confidence"], "right": has_right_ploidy(called, truth.state)}
        ),
    }
    return pd.concat(
        [table.astype(float).assign(call=call) for call, table in tables.items()], ignore_index=True
    )


def reliability(verdicts: pd.DataFrame) -> pd.DataFrame:
    """By kind of call and range of confidence: the `calls`, their mean `confidence` and share `right`."""
    ranges = pd.cut(verdicts["confidence"].clip(0, 1), CONFIDENCE_EDGES, include_lowest=True)
    groups = verdicts.groupby(["call", ranges.rename("range")], observed=True)
    return groups.agg(calls=("right", "size"), confidence=("confidence", "mean"), right=("right", "mean"))


def calibration_errors(verdicts: pd.DataFrame) -> dict[str, float]:
    """The expected calibration error of each kind of call."""
    table = reliability(verdicts)
    missed = ((table["confidence"] - table["right"]).abs() * table["calls"]).groupby("call").sum()
    return (missed / table["calls"].groupby("call").sum()).add_suffix("_calibration_error").to_dict()
