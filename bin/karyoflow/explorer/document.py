"""Everything that the page knows of a sample. assets/document.d.ts declares the same for its modules."""

from dataclasses import asdict
from typing import Any

import numpy as np
import pandas as pd

from karyoflow import __version__
from karyoflow.explorer.layers import Layers
from karyoflow.explorer.order import similarity_order
from karyoflow.genome.bins import changes
from karyoflow.genome.contigs import short_name
from karyoflow.plots.annotations import FEW_COLOURS
from karyoflow.plots.rows import cell_groups
from karyoflow.plots.style import ALLELE_COLOURS, CLONE_COLOURS, COPY_KEY, copy_colours
from karyoflow.plots.tree import below_trunk, drawn_length
from karyoflow.readout.alleles import BALANCE_NAMES, Balance
from karyoflow.readout.curation import decision_sentences
from karyoflow.readout.names import bands_of
from karyoflow.readout.sample import Sample
from karyoflow.readout.tables import cell_table, event_table, gene_table
from karyoflow.readout.tree import Clade, clone_tree, nearest_without
from karyoflow.readout.verdict import judge
from karyoflow.store.names import join_names, split_names

SHADES = 8  # The page gets this many colours from one copy number to the next.


def describe(sample: Sample, threads: int) -> dict[str, Any]:
    layers = Layers(sample, threads)
    counts = layers.counts()
    limits = sample.uns.get("qc_thresholds", {})
    return {
        "name": sample.name,
        "version": __version__,
        "verdict": judge(sample)._asdict(),
        "decisions": decision_sentences(sample),
        "cellCount": sample.n_cells,
        "thresholds": {name: float(limit) for name, limit in limits.items() if np.isfinite(limit)},
        "genome": genome(sample),
        "tables": tables(sample),
        "groups": [asdict(group) | {"cells": group.cells.tolist()} for group in cell_groups(sample)],
        "order": similarity_order(sample, counts["cells"]["levels"]),
        "ploidy": sample.ploidy,
        "palette": {
            "copies": copy_colours(np.arange(max(COPY_KEY) * SHADES + 1) / SHADES),
            "shades": SHADES,
            "key": list(COPY_KEY),
            "balances": [{"name": BALANCE_NAMES[kind], "colour": ALLELE_COLOURS[kind]} for kind in Balance],
            "categories": [*FEW_COLOURS, *CLONE_COLOURS],
        },
        "counts": counts,
        "calls": layers.calls() if sample.has_calls else None,
        "tree": branches(clone_tree(sample), below_trunk(sample)) if sample.has_calls else None,
        "sisters": sisters(sample) if sample.has_calls else {},
        "alleleReads": layers.allele_reads() if sample.has_alleles else None,
    }


def branches(clade: Clade, aneuploid: set[str]) -> dict[str, Any]:
    children = [branches(child, aneuploid) for child in clade.children]
    return vars(clade) | {"length": drawn_length(clade, aneuploid), "children": children}


def sisters(sample: Sample) -> dict[str, str]:
    """The closest relative of each clone, and of the largest of an event's clones, such as `B,C`."""
    fields = [*(join_names([clone]) for clone in sample.clones), *sample.events["clones"]]
    clades = {names: split_names(names) for names in fields if names}
    return {
        names: nearest_without(sample, min(clade, key=sample.clones.index), clade)
        for names, clade in clades.items()
    }


def tables(sample: Sample) -> dict[str, pd.DataFrame]:
    """The exported tables. One that the sample cannot have has no columns."""
    cells, absent = cell_table(sample), pd.DataFrame()
    if not sample.has_calls:
        return {"cells": cells, "clones": absent, "events": absent, "genes": sample.genes}
    events = event_table(sample)
    events.insert(events.columns.get_loc("end") + 1, "size", events["end"] - events["start"] + 1)
    genes = absent if sample.genes.empty else gene_table(sample)
    return {"cells": cells, "clones": sample.uns["clones"], "events": events, "genes": genes}


def genome(sample: Sample) -> dict[str, Any]:
    """The contigs with their bands, the unmasked bins, and the masked stretches with their reasons."""
    bins, masked = sample.bins, sample.var["masked"].to_numpy(bool)
    # Release 0.1.0 did not store the reasons.
    reasons = np.asarray(sample.var.get("mask_reason", np.where(masked, "reason not recorded", "")), str)
    first = changes(reasons, np.diff(bins.contig, prepend=-1) != 0)
    last = np.append(first[1:], len(bins)) - 1
    stretches = zip(first[masked[first]], last[masked[first]], strict=True)
    return {
        "assembly": bins.assembly,
        "binSize": sample.bin_size,
        "contigs": [contig(sample, name) for name in sample.chromosomes],
        "contig": bins.contig[~masked].astype(np.int32),
        "start": bins.start[~masked].astype(np.uint32),
        "width": bins.width[~masked].astype(np.uint32),
        "masks": [
            (int(bins.contig[left]), int(bins.start[left]), int(bins.end[right]), reasons[left])
            for left, right in stretches
        ],
    }


def contig(sample: Sample, name: str) -> dict[str, Any]:
    rows, bands = sample.bins.rows[name], bands_of(sample, name)
    columns = (bands.names, bands.start, bands.end, bands.darkness) if bands else ()
    return {
        "name": name,
        "label": bands.chromosome if bands else short_name(name),
        "start": int(sample.bins.start[rows][0]),
        "end": int(sample.bins.end[rows][-1]),
        "bands": list(zip(*(column.tolist() for column in columns), strict=True)),
    }
