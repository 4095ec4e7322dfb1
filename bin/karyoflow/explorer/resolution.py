"""How finely the page holds single cells' counts, so that it stays small enough to send."""

import numpy as np
import pandas as pd

from karyoflow.readout.alleles import READ_LAYERS
from karyoflow.readout.regions import FLANK_BINS
from karyoflow.readout.sample import PASSED, Sample
from karyoflow.readout.windows import Windows
from karyoflow.store.chunks import cell_blocks

# A count takes under a byte of the page. Many cells get more room, or their windows would span many genes.
USUAL_ENTRIES, MAX_ENTRIES = 12_000_000, 32_000_000
WANTED_WINDOWS = 4_000
MAX_WINDOWS = 200_000  # This many hold a human genome at 20 kb.
ALLELE_COARSENING = 12  # Few of a cell's reads cover a heterozygous site.
READS_PER_WINDOW = 10  # With fewer, the share of one haplotype is mostly 0 or 1.
CLOSE_UP_BINS = 500  # The ordinary windows resolve an event that is wider.
FLANKS = (FLANK_BINS // 10, FLANK_BINS)  # Every focal event gets a few bins around it before any gets many.
MAX_CLOSE_UP_ENTRIES = 1_000_000


def window_budget(sample: Sample) -> int:
    """How many windows each cell may have."""
    cells = len(sample.obs)
    entries = min(max(cells * WANTED_WINDOWS, USUAL_ENTRIES), MAX_ENTRIES)
    return min(entries // cells, MAX_WINDOWS)


def count_windows(sample: Sample) -> Windows:
    """Single bins if all fit. Otherwise up to half of the windows go to the clones' events."""
    budget = window_budget(sample)
    if (~sample.var["masked"]).sum() <= budget:
        return Windows(sample)
    cuts = event_cuts(sample, budget // 2) if sample.has_calls else np.zeros(len(sample.var), bool)
    return Windows(sample, step_for(sample, budget - cuts.sum()), cuts=cuts)


def allele_windows(sample: Sample) -> Windows:
    """Windows that hold several reads of a typical cell. They end where the clones' events do."""
    budget = max(window_budget(sample) // ALLELE_COARSENING, 2)
    cuts = event_cuts(sample, budget // 2, flanks=())
    filled = int(typical_allele_reads(sample) // READS_PER_WINDOW)
    return Windows(sample, step_for(sample, max(min(budget - cuts.sum(), filled), 1)), cuts=cuts)


def typical_allele_reads(sample: Sample) -> float:
    """A median cell's reads of both haplotypes, from the block of cells in which most passed QC."""
    passed = sample.fate == PASSED
    rows = max(cell_blocks(len(passed)), key=lambda block: passed[block].sum())
    reads = sum(sample.layers[layer][rows].sum(axis=1, dtype=int) for layer in READ_LAYERS)
    return float(np.median(np.compress(passed[rows], reads)))


def step_for(sample: Sample, windows: int) -> int:
    """The whole number of bins, in bases, that divides the unmasked genome into about so many windows."""
    return max(int(np.ceil((~sample.var["masked"]).sum() / windows)), 1) * sample.bin_size


def event_cuts(sample: Sample, budget: int, flanks: tuple[int, ...] = FLANKS) -> np.ndarray:
    """Which bins open a window, (bins,), as far as the budget goes.

    First come the ends of the clones' events, and then every bin of the focal ones with each of `flanks`.
    Amplifications and deletions precede the rest, and narrow events precede wide ones.
    """
    events = sample.events[sample.events["cell"] == ""]
    first, stop = sample.bins.overlapping(events)
    is_modest = ~events["kind"].isin(["amplification", "deletion"]).to_numpy()
    ranked = np.lexsort([stop - first, is_modest])
    focal = ranked[events["focal"].to_numpy(bool)[ranked]]
    wishes = [np.array([first[event], stop[event]]) for event in ranked]
    for flank in flanks:
        wishes += [np.arange(first[event] - flank, stop[event] + flank + 1) for event in focal]
    wanted = pd.unique(np.concatenate([np.empty(0, int), *wishes]).clip(0, len(sample.var) - 1))
    return np.isin(np.arange(len(sample.var)), wanted[:budget])


def close_ups(sample: Sample, windows: Windows) -> pd.DataFrame:
    """Where a cell keeps single bins of its own: around its private events, narrowest first.

    The columns are `cell`, a row number, and `first` and `stop` among the unmasked bins.
    """
    if not sample.has_calls or len(windows.first) == len(windows.usable):
        return pd.DataFrame(columns=["cell", "first", "stop"], dtype=int)
    events = sample.events[sample.events["cell"] != ""]
    first, stop = windows.usable.searchsorted(sample.bins.overlapping(events))
    places = pd.DataFrame(
        {
            "cell": sample.obs.index.get_indexer(events["cell"]),
            "first": np.maximum(first - FLANK_BINS, 0),
            "stop": np.minimum(stop + FLANK_BINS, len(windows.usable)),
        }
    )
    size = (places["stop"] - places["first"])[stop - first <= CLOSE_UP_BINS].sort_values(kind="stable")
    kept = size.index[size.cumsum() <= MAX_CLOSE_UP_ENTRIES]
    return places.loc[kept].sort_values(["cell", "first"])
