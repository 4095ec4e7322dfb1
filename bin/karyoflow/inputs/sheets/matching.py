"""Trying each list of barcodes on its files before they are counted."""

from collections.abc import Iterator
from pathlib import Path

from karyoflow.errors import InputError
from karyoflow.genome.contigs import some
from karyoflow.inputs.sheets.barcodes import read_barcodes
from karyoflow.options import Options
from karyoflow.reads.spelling import spelt_like
from karyoflow.store.plan import Plan


def unmatched_lists(planned: Plan, options: Options) -> list[str]:
    """A problem for each library in which its list can find no cell."""
    problems = []
    for lanes, listed in listed_libraries(planned, options):
        from karyoflow.reads.probe import probe_barcodes  # Other inputs do not wait for numba to load.

        try:
            cells = read_barcodes(listed)
            probes = [probe_barcodes(Path(lane), options.barcode_tag) for lane in lanes]
        except InputError:  # The checks of the list alone and of the file alone report this.
            continue
        seen = list(dict.fromkeys(barcode for probe in probes for barcode in probe.barcodes))
        if (
            seen
            and all(probe.is_telling for probe in probes)
            and set(seen).isdisjoint(spelt_like(cells, seen))
        ):
            problems.append(
                f"{listed}: the barcodes of {lanes[0]} ({some(seen, 2)}) are not among those listed "
                f"({some(cells, 2)}). Give this library's list, spelt like its tag {options.barcode_tag}."
            )
    return problems


def listed_libraries(planned: Plan, options: Options) -> Iterator[tuple[list[str], Path]]:
    """The lanes and the list of each barcoded library that has one."""
    samples = {sample["name"]: sample for sample in planned["samples"]}
    for batch in planned["batches"]:
        if batch["region"] and batch["region"][0] == 0:
            sample = samples[batch["sample"]]
            place = sample["sources"][batch["first_source"]]["file"]
            if listed := options.barcodes if place is None else Path(sample["files"][place]):
                yield batch["files"], listed
