"""bins: tile the genome, and give each bin its GC content, mappability and blacklisted bases."""

from pathlib import Path

import numpy as np

from karyoflow.errors import InputError
from karyoflow.genome.contigs import some
from karyoflow.inputs.annotation.bins import annotate
from karyoflow.inputs.annotation.placing import genes_on
from karyoflow.inputs.binning import header_bins, identify_reads
from karyoflow.inputs.normals import join_bins, open_normals
from karyoflow.options import Options
from karyoflow.progress import log
from karyoflow.reads.bam.alignments import read_header
from karyoflow.store.bins import write_bins


def bins(header: Path, out: Path, options: Options) -> None:
    """Bin the contigs of the alignment file `header`."""
    contigs = read_header(header, whole=False).contigs  # a truncated file fails only its own batch
    genome = header_bins(contigs, header, options)
    genome.spellings(contigs, header)
    genome = identify_reads(genome, header, options)
    if options.genes:  # They are first used after calling, which is late to learn that their file is wrong.
        genes_on(genome, options.genes, contigs)
    if options.normals:  # A panel that does not fit these bins should not wait for the counting to say so.
        for normal in open_normals(options.normals):
            join_bins(normal, genome)
    genome = annotate(genome, options)
    no_sequence = np.isnan(genome.gc) & bool(options.fasta or options.gc)
    if (no_sequence | (genome.blacklisted >= genome.width)).all():
        raise InputError("No bin is left. Check that --fasta, --gc and --blacklist are what they say.")
    log.info("%s bins of %s bases on %s", f"{len(genome):,}", f"{genome.size:,}", some(genome.rows))
    write_bins(genome, out)
