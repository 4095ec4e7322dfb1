"""Which assembly a file is of: from the lengths of its contigs, or from how far its features reach."""

from collections.abc import Mapping
from math import inf, log

from karyoflow.errors import InputError
from karyoflow.genome.assemblies import ASSEMBLIES, Assembly, load_assembly
from karyoflow.genome.contigs import match_contigs

NEAR_END_BP = 3_000_000  # Filters take the bins of a telomere and its repeats, but seldom more.
# How often the bins of a chromosome stop: at its very end, within one bin, near it, or anywhere.
EXACT, WITHIN_A_BIN, NEAR, ANYWHERE = 0.3, 0.4, 0.25, 0.05
GAP_AT_CENTROMERE = 0.8  # This is how often a chromosome's longest gap lies in its heterochromatin.
HETEROCHROMATIN = ("acen", "gvar", "stalk")
KNOWN_SHARE = 0.9  # Scaffolds, alts and decoys hold less than the rest of any assembly.
MIN_LOG_ODDS = log(1_000)  # A wrong assembly misplaces every band and gene, and none only omits them.


def recognise_lengths(lengths: Mapping[str, int]) -> str:
    """The assembly whose lengths most of a header's chromosomes have, or ""."""

    def lead(assembly: Assembly) -> int:
        """The chromosomes of the right length, less those of another."""
        known = {contig: length for contig in lengths if (length := assembly.length(contig))}
        return sum(1 if length == lengths[contig] else -1 for contig, length in known.items())

    leads = {}
    for assembly in map(load_assembly, ASSEMBLIES):
        leads[assembly.name] = lead(assembly)
        if leads[assembly.name] == len(assembly.lengths):  # No other can match, so none has to load.
            break
    best = max(leads, key=leads.__getitem__)
    return best if leads[best] > 0 else ""


def recognise_extents(
    last: Mapping[str, tuple[int, int]], bin_size: int, gaps: Mapping[str, int] | None = None
) -> str:
    """The assembly that explains the bins far better than any other, and than an unknown one; or "".

    `last` has the start and end of each contig's last bin, and `gaps` the middle of its longest gap.
    """
    odds = {name: log_odds(load_assembly(name), last, bin_size, gaps or {}) for name in ASSEMBLIES} | {"": 0}
    second, best = sorted(odds, key=odds.__getitem__)[-2:]
    return best if odds[best] - odds[second] >= MIN_LOG_ODDS else ""


def log_odds(
    assembly: Assembly, last: Mapping[str, tuple[int, int]], bin_size: int, gaps: Mapping[str, int]
) -> float:
    """For the assembly, against a genome whose contigs end anywhere and have their gaps anywhere."""
    ends = {contig: end for contig, (_, end) in last.items() if assembly.length(contig)}
    is_covered = sum(ends.values()) >= KNOWN_SHARE * sum(end for _, end in last.values())
    if not is_covered or any(last[contig][0] > assembly.length(contig) for contig in ends):
        return -inf
    odds = [end_odds(end, assembly.length(contig), bin_size) for contig, end in ends.items()]
    odds += [gap_odds(assembly, contig, gaps[contig]) for contig in ends if contig in gaps]
    return sum(map(log, odds))


def end_odds(end: int, length: int, bin_size: int) -> float:
    distance = abs(length - end)
    density = (
        EXACT * (distance == 0)
        + WITHIN_A_BIN * (distance < bin_size) / (2 * bin_size)
        + NEAR * (distance < NEAR_END_BP) / max(min(NEAR_END_BP, length), bin_size)
        + ANYWHERE / length
    )
    return density * length


def gap_odds(assembly: Assembly, contig: str, gap: int) -> float:
    if assembly.cytobands is None:
        return 1
    bands = assembly.cytobands
    dark = bands[
        (bands["chrom"] == f"chr{assembly.chromosome(contig)}") & bands["stain"].isin(HETEROCHROMATIN)
    ]
    share = (dark["end"] - dark["start"]).sum() / assembly.length(contig)
    is_inside = ((dark["start"] < gap) & (gap <= dark["end"])).any()
    return GAP_AT_CENTROMERE / share if is_inside else (1 - GAP_AT_CENTROMERE) / (1 - share)


def builds_differ(source: object, evidence: str, its_build: str, our_build: str) -> str:
    """The problem with a file of another assembly than the input. A build is "" if it is not known."""
    builds = f": this is {its_build or 'another'}, and the input {our_build or 'another'}"
    return (
        f"{source}: {evidence}, so the genome builds differ{builds if its_build or our_build else ''}. "
        "Use alignments, counts, genome, tracks and genes of one build."
    )


def other_length(contig: str, length: int, expected: int) -> str:
    return f"contig {contig} is {length:,} bases long here and {expected:,} in the input"


def matching_lengths(
    ours: Mapping[str, int], lengths: Mapping[str, int], source: object, assembly: str = ""
) -> dict[str, str]:
    """The name in `source` of each of our contigs that it has. A length that differs from ours is refused."""
    spelt = match_contigs(ours, lengths)
    if len(spelt) < len(ours) and (assembly := assembly or recognise_lengths(ours)):
        spelt = match_contigs(ours, lengths, load_assembly(assembly).chromosome)
    for name, expected in ours.items():
        if expected and name in spelt and lengths[spelt[name]] != expected:
            evidence = other_length(spelt[name], lengths[spelt[name]], expected)
            raise InputError(builds_differ(source, evidence, *map(recognise_lengths, (lengths, ours))))
    return spelt
