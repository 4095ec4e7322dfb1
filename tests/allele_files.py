"""Small VCFs, genomes and reads with bases, and the plain pysam loop that counts their alleles."""

from array import array
from collections import Counter, defaultdict, namedtuple

import numpy as np
import pysam

from alignment_files import BINNED, CONTIGS, fate_of

COLUMNS = "#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO"
FORMATS = [
    '##FORMAT=<ID=GT,Number=1,Type=String,Description="Genotype">',
    '##FORMAT=<ID=DP,Number=1,Type=Integer,Description="Depth">',
    '##FORMAT=<ID=PS,Number=1,Type=Integer,Description="Phase set">',
    '##FILTER=<ID=LowQual,Description="Low quality">',
]
GENOME = {
    name: "".join(np.random.default_rng(length).choice(list("ACGT"), length))
    for name, length in CONTIGS.items()
}
ALT_OF = dict(zip("ACGT", "GTAC", strict=True))
CIGARS = ["50M", "12M", "5S45M", "2H3S40M10S", "20M10D20M", "10=1X5I19N20M", "3M2P1I30M", "7M1000N9M"]

# Without `bases`, a record has no sequence. `mate` is a contig and a position.
Record = namedtuple(
    "Record",
    "name contig position flag mapq cigar bases qualities mate barcode",
    defaults=(0, 60, "50M", None, None, None, None),
)


def write_fasta(path, genome=GENOME):
    path.write_text("".join(f">{name}\n{bases}\n" for name, bases in genome.items()))
    return path


def write_vcf(path, records, samples=("donor",), contigs=CONTIGS, comments=()):
    """`records` are lines with spaces between CHROM, POS, REF, ALT, FILTER and any FORMAT and samples."""
    header = ["##fileformat=VCFv4.2", *comments, *FORMATS]
    header += [f"##contig=<ID={name},length={length}>" for name, length in contigs.items()]
    header.append("\t".join([COLUMNS, *(["FORMAT", *samples] if samples else [])]))
    fields = [record.split() for record in records]
    lines = ["\t".join([*row[:2], ".", *row[2:4], ".", row[4], ".", *row[5:]]) for row in fields]
    path.write_text("\n".join([*header, *lines, ""]))
    return path


def genome_sites(step):
    """REF and ALT by contig and 1-based position, from the first base of each contig to its last."""
    places = [
        (name, at) for name, length in CONTIGS.items() for at in sorted({*range(1, length, step), length})
    ]
    return {(name, at): (GENOME[name][at - 1], ALT_OF[GENOME[name][at - 1]]) for name, at in places}


def write_sites(path, sites, **settings):
    records = [f"{contig} {at} {ref} {alt} PASS GT 0|1" for (contig, at), (ref, alt) in sites.items()]
    return write_vcf(path, records, **settings)


def with_bases(record, rng):
    """The genome's bases along the CIGAR. Two in five are ALT, a few are neither, and some are poor."""
    segment = pysam.AlignedSegment()
    segment.reference_start, segment.cigarstring = record.position, record.cigar.replace("2P", "")
    contig = GENOME[record.contig]
    places = [at for offset, at in segment.get_aligned_pairs() if offset is not None]
    refs = ["A" if at is None or at >= len(contig) else contig[at] for at in places]
    draws = rng.choice(4, len(refs), p=[0.54, 0.4, 0.03, 0.03])
    bases = [
        (ref, ALT_OF[ref], "N", "C" if ref in "AG" else "A")[draw]
        for ref, draw in zip(refs, draws, strict=True)
    ]
    qualities = rng.choice([40, 40, 40, 20, 19, 2], len(refs)).tolist()
    return record._replace(bases="".join(bases), qualities=qualities)


def random_fragments(n, seed, barcodes=(None,), marks=True, span=7_000):
    """Single reads and pairs that overlap, lie apart or have one poor mate. Many share their ends."""
    rng, records = np.random.default_rng(seed), []
    for number in range(n):
        contig, far = rng.choice([*BINNED, "chrM"], 2).tolist()
        position = 10 * int(rng.integers((800 if contig == "chrM" else span) // 10))
        extra = int(rng.choice([0] * 12 + [256, 512, 2048] + [1024] * 3 * marks))
        barcode, cigars = barcodes[rng.integers(len(barcodes))], CIGARS if contig != "chrM" else CIGARS[:2]
        own = Record(f"r{number}", contig, position, extra | int(rng.choice([0, 16])), barcode=barcode)
        mates = [own]
        if rng.random() < 0.7:
            place = (far, 10) if rng.random() < 0.1 else (contig, position + int(rng.choice([0, 20, 40])))
            first, second = (99, 147) if rng.random() < 0.5 else (163, 83)
            other = Record(own.name, *place, extra | second, mate=(contig, position), barcode=barcode)
            mates = [own._replace(flag=extra | first, mate=place), other]
        for mate in mates:
            cigar = str(rng.choice(cigars if mate.contig == contig else CIGARS[:2]))
            records.append(
                with_bases(mate._replace(mapq=int(rng.choice([60] * 8 + [20, 19])), cigar=cigar), rng)
            )
    return records


def write_records(path, records, *, sort=True, index=False, fasta=None):
    """A BAM or, with a `fasta` that its header then points to, a CRAM."""
    path.parent.mkdir(parents=True, exist_ok=True)
    header = {"SQ": [{"SN": name, "LN": length} for name, length in CONTIGS.items()]}
    if sort:
        records = sorted(records, key=lambda record: (list(CONTIGS).index(record.contig), record.position))
    reference = fasta and str(fasta)
    with pysam.AlignmentFile(
        str(path), "wc" if fasta else "wb", header=header, reference_filename=reference
    ) as file:
        for record in records:
            segment = pysam.AlignedSegment(file.header)
            segment.query_name, segment.reference_name, segment.reference_start = record[:3]
            segment.flag, segment.mapping_quality, segment.cigarstring, segment.query_sequence = record[3:7]
            segment.query_qualities = record.qualities and array("B", record.qualities)
            if record.mate:
                segment.next_reference_name, segment.next_reference_start = record.mate
            segment.set_tags([("CB", record.barcode)] * bool(record.barcode))
            file.write(segment)
    if index:
        pysam.index(str(path))
    return path


def bases_of(record):
    """The base and its quality at each 1-based position."""
    # pysam would take padding for bases of the read.
    record.cigartuples = [step for step in record.cigartuples if step[0] != pysam.CPAD]
    bases, qualities = record.query_sequence, record.query_qualities
    pairs = record.get_aligned_pairs(matches_only=True) if bases else []
    return {at + 1: (bases[offset], qualities[offset] if qualities else 255) for offset, at in pairs}


def plain_alleles(path, sites, cell=None):
    """Reads by (cell, contig, position, allele) in a file as it is marked. Cells are barcodes, or `cell`."""
    seen = defaultdict(set)
    with pysam.AlignmentFile(str(path)) as file:
        for record in file:
            if record.reference_name in BINNED and fate_of(record, True) in ("counted", "second_mate"):
                own = cell or dict(record.tags).get("CB")
                for at, (base, quality) in bases_of(record).items():
                    alleles = sites.get((record.reference_name, at), ())
                    if own and base in alleles and quality >= 20:
                        seen[record.query_name, own, record.reference_name, at].add(alleles.index(base))
    return Counter((*key[1:], *alleles) for key, alleles in seen.items() if len(alleles) == 1)


def by_site(sample):
    """An assembled sample's reads as `plain_alleles` gives them."""
    sites, counts = sample.alleles.sites, sample.alleles.counts.tocoo()
    contigs, positions = (
        sites[column].to_numpy()[counts.col // 2].tolist() for column in ("chr", "position")
    )
    keys = zip(sample.obs.index[counts.row], contigs, positions, (counts.col % 2).tolist(), strict=True)
    return Counter(dict(zip(keys, counts.data.tolist(), strict=True)))
