"""The bins that a run asks for."""

from karyoflow.errors import InputError
from karyoflow.genome.bins import Bins
from karyoflow.genome.contigs import chosen_contigs, primary_contigs
from karyoflow.options import Options
from karyoflow.store.bins import read_bins


def genome_bins(contigs: dict[str, int], source: object, options: Options) -> Bins:
    """The bins that `options` ask for, given the contigs of an alignment header."""
    if options.bins:
        stored = read_bins(options.bins)
        if options.contigs or options.bin_size not in (Options.bin_size, stored.size):
            raise InputError(
                f"--bins fixes the contigs and the bin size ({stored.size}). Leave these options out."
            )
        return stored
    if not any(contigs.values()):
        raise InputError(f"{source}: its header lists no contigs, so its reads are unaligned. Align them.")
    names = chosen_contigs(options.contigs, contigs, source) if options.contigs else primary_contigs(contigs)
    return Bins.tile({name: contigs[name] for name in names}, options.bin_size)
