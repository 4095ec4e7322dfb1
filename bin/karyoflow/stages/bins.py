"""bins: tile the genome, and give each bin its GC content, mappability and mask."""

import logging
from collections.abc import Collection
from pathlib import Path

from karyoflow.errors import InputError
from karyoflow.io.alignments import read_header
from karyoflow.io.annotation import annotate
from karyoflow.io.bins import Bins, read_bins, write_bins
from karyoflow.io.contigs import chosen_contigs, match_contigs, primary_contigs, some
from karyoflow.options import Options

log = logging.getLogger("karyoflow")


def bins(header: Path, out: Path, options: Options) -> None:
    """Bin the contigs of the alignment file `header`."""
    contigs = read_header(header, whole=False).contigs  # a truncated file fails only its own batch
    genome = genome_bins(contigs, header, options)
    genome.spellings(contigs, header)
    if options.genes:
        check_genes(options.genes, genome.rows)
    genome = annotate(genome, options)
    if genome.masked.all():
        raise InputError("Every bin is masked. Check that --fasta, --gc and --blacklist are what they say.")
    log.info("%s bins of %s bases on %s", f"{len(genome):,}", f"{genome.size:,}", some(genome.rows))
    write_bins(genome, out)


def check_genes(path: Path, contigs: Collection[str] = ()) -> None:
    """The genes are first used after calling, which is too late to learn that their file is wrong."""
    from karyoflow.io.genes import read_genes

    named = read_genes(path)["chr"].unique()
    if contigs and not match_contigs(named, contigs):
        raise InputError(f"{path}: its contigs ({some(named)}) match none of the input's ({some(contigs)}).")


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
