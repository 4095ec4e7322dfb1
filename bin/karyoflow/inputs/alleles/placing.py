"""The SNPs of a VCF on the bins of a sample, provided that both are of one genome build."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from karyoflow.errors import InputError
from karyoflow.genome.bins import Bins
from karyoflow.genome.recognition import builds_differ
from karyoflow.inputs.alleles.records import Variants, read_variants
from karyoflow.inputs.alleles.vcf import read_vcf_header
from karyoflow.inputs.annotation.bins import require_contigs
from karyoflow.inputs.annotation.builds import check_lengths, known_length
from karyoflow.inputs.annotation.fasta import LOWER_CASE
from karyoflow.store.alleles import Genotype
from karyoflow.store.reading import reading
from karyoflow.store.sites import COLUMNS, Sites

# At the positions of another build, three REF bases in four are wrong and half of the reads show neither
# allele. At the right ones, both shares are below 2%.
MAX_FOREIGN_SHARE = 0.2
MIN_COMPARED = 20  # Among fewer bases, a few errors could reach that share.
ENOUGH_COMPARED = 1_000  # The rest of a genome need not be read after so many sites.


class Placed(NamedTuple):
    sites: Sites
    records: np.ndarray  # (sites,) the number of each site's record in the file, from 0
    n_records: int


def read_snps(path: Path, bins: Bins, fasta: Path | None) -> Placed:
    """The usable sites of a VCF. There is at least one."""
    header = read_vcf_header(path)
    check_lengths(path, header.lengths, bins)
    variants = read_variants(path, header)
    if not variants.n_records:
        raise InputError(f"{path}: has no records below its header. Give a VCF with SNPs.")
    require_contigs(path, variants.contigs, bins)
    snvs, left_out = variants.snvs, variants.left_out.copy()
    in_bin = locate(path, variants, bins)
    inside = np.flatnonzero(in_bin >= 0)
    place = in_bin[inside].astype(np.int64) << 32 | snvs["position"][inside]
    kept = inside[once_each(place, snvs.take(inside))]
    left_out.update({"outside the bins": len(snvs) - len(inside), "repeated": len(inside) - len(kept)})

    # A sample without the key GT, as in a raw pileup, says no more than a list of sites.
    is_list = not header.donor or (len(snvs) and (snvs["genotype"] == Genotype.UNKNOWN).all())
    kind = "SNVs without genotypes" if is_list else "heterozygous SNVs"
    reasons = ", ".join(f"{n:,} {reason}" for reason, n in left_out.most_common() if n)
    if not len(kept):
        remedy = " For a mere list of sites, drop the sample with `bcftools view -G`." * bool(header.donor)
        raise InputError(f"{path}: has no {kind} to count. Its records are {reasons}.{remedy}")
    note = f"{path.name}: {len(kept):,} {kind}." + f" Records left out: {reasons}." * bool(reasons)
    columns = {name: snvs[name][kept] for name in COLUMNS if name != "bin"}
    sites = Sites(bin=in_bin[kept], **columns, bins=bins.digest, source=path.name, note=note)
    if fasta:
        check_reference(path, sites, bins, fasta)
    return Placed(sites, snvs["record"][kept], variants.n_records)


def locate(path: Path, variants: Variants, bins: Bins) -> np.ndarray:
    """The bin of each SNV, or -1. One beyond the end of its chromosome shows another build."""
    contig, position = variants.snvs["contig"], variants.snvs["position"]
    order = np.argsort(contig, kind="stable")
    edges = np.cumsum(np.bincount(contig, minlength=len(variants.contigs)))
    in_bin = np.full(len(contig), -1, np.int32)
    for name, here in zip(variants.contigs, np.split(order, edges[:-1]), strict=True):
        # Each name is matched alone: a file that was joined from several may spell a contig in two ways.
        for ours in bins.match([name]).values() if len(here) else ():
            rows, at = bins.rows[ours], position[here]
            found = rows.start + bins.end[rows][:-1].searchsorted(at)
            in_bin[here] = np.where((bins.start[found] <= at) & (at <= bins.end[found]), found, -1)
            length = known_length(bins, name, ours)
            if length and at.max() > max(length, bins.end[rows][-1]):  # A matrix's last bin may overhang.
                evidence = (
                    f"has a SNP at {name}:{at.max():,}, and that contig ends at {length:,} in the input"
                )
                raise InputError(builds_differ(path, evidence, "", bins.assembly))
    return in_bin


def once_each(place: np.ndarray, snvs: np.ndarray) -> np.ndarray:
    """The rows that sort the SNVs. Of several at a place, one stays if they agree and none if they differ."""
    order = np.argsort(place, kind="stable")
    repeats = np.flatnonzero(np.diff(place[order]) == 0) + 1
    meaning = snvs[["ref", "alt", "genotype", "phase_set"]]
    differing = repeats[meaning[order[repeats]] != meaning[order[repeats - 1]]]
    is_dropped = np.isin(place[order], place[order[differing]], kind="sort")
    is_dropped[repeats] = True
    return order[~is_dropped]


def is_foreign(n_foreign: int, n_compared: int) -> bool:
    """Whether so many unexpected bases show that the sites lie elsewhere in this genome."""
    return n_compared >= MIN_COMPARED and n_foreign > MAX_FOREIGN_SHARE * n_compared


def check_bases(source: object, n_foreign: int, n_alleles: int, bins: Bins) -> None:
    """Refuse sites at which many reads show neither allele."""
    if is_foreign(n_foreign, n_all := n_foreign + n_alleles):
        evidence = f"{n_foreign / n_all:.0%} of the reads at its sites show neither REF nor ALT"
        raise InputError(builds_differ(source, evidence, "", bins.assembly))


def check_reference(path: Path, sites: Sites, bins: Bins, fasta: Path) -> None:
    """Refuse sites at which the genome has neither allele. An array's VCF may have the two swapped."""
    import pysam

    n_compared = n_foreign = 0
    with reading(fasta), pysam.FastxFile(str(fasta), persist=False) as genome:
        for entry in genome:
            for name in bins.match([str(entry.name)]).values():
                first, stop = sites.bin.searchsorted([bins.rows[name].start, bins.rows[name].stop])
                sequence = np.frombuffer(str(entry.sequence).encode(), np.uint8)
                found = sequence.take(sites.position[first:stop] - 1, mode="clip") & ~np.uint8(LOWER_CASE)
                is_known = np.isin(found, list(b"ACGT"))
                is_allele = (found == sites.ref[first:stop]) | (found == sites.alt[first:stop])
                n_compared += int(is_known.sum())
                n_foreign += int((is_known & ~is_allele).sum())
            if n_compared >= ENOUGH_COMPARED:
                break
    if is_foreign(n_foreign, n_compared):
        evidence = f"{fasta.name} has neither REF nor ALT at {n_foreign / n_compared:.0%} of its sites"
        raise InputError(builds_differ(path, evidence, "", bins.assembly))
