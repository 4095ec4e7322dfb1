"""bins: tile the genome, and give each bin its GC content, mappability and mask."""

import logging
from pathlib import Path

from karyoflow.errors import InputError
from karyoflow.io.alignments import read_header
from karyoflow.io.annotation import annotate
from karyoflow.io.bins import Bins, read_bins, write_bins
from karyoflow.io.contigs import chosen_contigs, primary_contigs, some
from karyoflow.options import Options

log = logging.getLogger("karyoflow")


def bins(header: Path, out: Path, options: Options) -> None:
    """Bin the contigs of the alignment file `header`."""
    contigs = read_header(header, whole=False).contigs  # a truncated file fails only its own batch
    genome = genome_bins(contigs, header, options)
    genome.spellings(contigs, header)
    genome = annotate(genome, options)
    if genome.masked.all():
        raise InputError("Every bin is masked. Check that --fasta, --gc and --blacklist are what they say.")
    log.info("%s bins of %s bases on %s", f"{len(genome):,}", f"{genome.size:,}", some(genome.rows))
    write_bins(genome, out)


def genome_bins(contigs: dict[str, int], source: object, options: Options) -> Bins:
    """The bins that `options` ask for, given the contigs of an alignment header."""
    if options.bins:
        return read_bins(options.bins)
    if not any(contigs.values()):
        raise InputError(f"{source}: its header lists no contigs, so its reads are unaligned. Align them.")
    names = chosen_contigs(options.contigs, contigs, source) if options.contigs else primary_contigs(contigs)
    return Bins.tile({name: contigs[name] for name in names}, options.bin_size)
