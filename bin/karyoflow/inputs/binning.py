"""The bins of a run: which contigs they cover, and of which genome."""

from dataclasses import replace

import numpy as np

from karyoflow.errors import InputError
from karyoflow.genome.assemblies import assembly_name, load_assembly
from karyoflow.genome.bins import GAP_BP, Bins
from karyoflow.genome.contigs import chosen_contigs, primary_contigs
from karyoflow.genome.recognition import builds_differ, other_length, recognise_extents, recognise_lengths
from karyoflow.genome.sex import NO_SEX_CONTIGS, assumed_sex_contigs, named_sex_contigs
from karyoflow.options import READS_BIN_SIZE, Options
from karyoflow.store.bins import read_bins

EMPTY_SHARE = 0.1  # A bin with less of the usual depth belongs to a gap.


def header_bins(contigs: dict[str, int], source: object, options: Options) -> Bins:
    """The bins that `options` ask for, given the contigs of an alignment header."""
    if options.bins:
        stored = read_bins(options.bins)
        if options.contigs or options.bin_size not in (None, stored.size):
            raise InputError(
                f"--bins fixes the contigs and the bin size ({stored.size}). Leave these options out."
            )
        return stored
    if not any(contigs.values()):
        raise InputError(f"{source}: its header lists no contigs, so its reads are unaligned. Align them.")
    names = (
        chosen_in_header(options.contigs, contigs, source) if options.contigs else primary_contigs(contigs)
    )
    return Bins.tile({name: contigs[name] for name in names}, options.bin_size or READS_BIN_SIZE)


def chosen_in_header(choice: str, contigs: dict[str, int], source: object) -> list[str]:
    if assembly := recognise_lengths(contigs):
        return chosen_contigs(choice, contigs, source, load_assembly(assembly).chromosome)
    return chosen_contigs(choice, contigs, source)


def identify_reads(bins: Bins, source: object, options: Options) -> Bins:
    """The bins of a header, with their assembly and sex contigs."""
    lengths = dict(zip(bins.rows, bins.contig_lengths.tolist(), strict=True))
    found = recognise_lengths(lengths)
    assembly = assembly_name(options.genome) if options.genome else found
    if assembly and found != assembly:
        for contig, length in lengths.items():
            if (expected := load_assembly(assembly).length(contig)) not in (0, length):
                evidence = other_length(contig, expected, length)
                raise InputError(builds_differ(f"--genome {options.genome}", evidence, assembly, found))
    return with_sex_contigs(replace(bins, assembly=assembly), source, options)


def identify_matrix(
    bins: Bins, pooled: np.ndarray, source: object, options: Options
) -> tuple[Bins, np.ndarray]:
    """A matrix's bins on the contigs to analyse, with their assembly and sex contigs; and their places.

    `pooled` has the counts of all cells together, (bins,).
    """
    last = last_bins(bins)
    found = recognise_extents(last, bins.bin_bp, longest_gaps(bins, pooled))
    bins = replace(bins, assembly=assembly_name(options.genome) if options.genome else found)
    chromosomes = primary_contigs({contig: end for contig, (_, end) in last.items()})
    if bins.assembly:
        lengths = {contig: load_assembly(bins.assembly).length(contig) for contig in bins.rows}
        if beyond := [contig for contig, length in lengths.items() if 0 < length < last[contig][0]]:
            evidence = other_length(beyond[0], lengths[beyond[0]], last[beyond[0]][1])
            raise InputError(builds_differ(f"--genome {options.genome}", evidence, bins.assembly, found))
        bins = replace(bins, contig_lengths=np.array(list(lengths.values())))
        chromosomes = [contig for contig, length in lengths.items() if length] or chromosomes
    bins = with_sex_contigs(bins, source, options)
    chosen = options.contigs and chosen_contigs(options.contigs, bins.rows, source, bins.chromosome)
    return bins.only(chosen or chromosomes)


def last_bins(bins: Bins) -> dict[str, tuple[int, int]]:
    """The start and end of each contig's last bin."""
    return {name: (int(bins.start[rows][-1]), int(bins.end[rows][-1])) for name, rows in bins.rows.items()}


def longest_gaps(bins: Bins, pooled: np.ndarray) -> dict[str, int]:
    """The middle of each contig's longest inner stretch with no bins or no reads, if it is long."""
    is_covered, middles = pooled > EMPTY_SHARE * np.median(pooled), {}
    for name, rows in bins.rows.items():
        opens, closes = bins.end[rows][is_covered[rows]][:-1], bins.start[rows][is_covered[rows]][1:]
        if (closes - opens).max(initial=0) > GAP_BP:
            middles[name] = int((opens + closes)[(closes - opens).argmax()] // 2)
    return middles


def with_sex_contigs(bins: Bins, source: object, options: Options) -> Bins:
    """Those that `--sex-contigs` names, or else those that are safe to assume."""
    if bins.assembly and not any(map(load_assembly(bins.assembly).length, bins.rows)):
        raise InputError(f"--genome {options.genome}: {source} has none of its chromosomes. Leave it out.")
    if options.sex_contigs is None:
        genome = load_assembly(bins.assembly).lengths if bins.assembly else bins.rows
        return replace(bins, sex_contigs=assumed_sex_contigs(bins.rows, genome, bins.chromosome))
    if options.sex_contigs.casefold() == NO_SEX_CONTIGS:
        return replace(bins, sex_contigs={})
    named = chosen_contigs(options.sex_contigs, bins.rows, source, bins.chromosome, "--sex-contigs")
    return replace(bins, sex_contigs=named_sex_contigs(named, bins.chromosome))
