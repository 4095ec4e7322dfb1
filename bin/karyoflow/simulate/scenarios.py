"""The kinds of sample that `karyoflow simulate` can make."""

from dataclasses import dataclass
from typing import Literal, NamedTuple


class Library(NamedTuple):
    depth: float = 1.0  # relative to the scenario's
    waves: float = 0.0  # standard deviation of the log bias that only its cells share
    missegregations: float = 1.0  # relative to the scenario's


@dataclass(frozen=True)
class Scenario:
    """Events are counted as (broad, focal)."""

    about: str
    cells: int = 300
    clones: int = 5  # besides the normal cells
    normal_share: float = 0.2
    fragments: int = 600_000  # of the median cell, if the whole genome is simulated
    trunk_events: tuple[int, int] = (16, 8)
    branch_events: tuple[int, int] = (2, 1)
    private_events: float = 0.8  # mean of a tumour cell
    missegregations: float = 0.0  # mean of any cell
    lost_chromosomes: int = 0
    doubled: bool = False  # at a random time on the trunk
    circles: int = 0  # extrachromosomal amplicons
    libraries: tuple[Library, ...] = (Library(),)
    amplification: float = 0.0  # standard deviation of log yield after whole-genome amplification
    trunk_loh: int = 0  # arms with copy-neutral LOH in every tumour cell
    mirrored_pairs: int = 0  # of `clones`: two sisters that gained opposite haplotypes of one arm
    loh_clones: int = 0  # of `clones`: one that differs from its parent only by a copy-neutral LOH
    genotypes: Literal["", "phased", "unphased", "population"] = ""  # Without them, no allele is read.
    switch_bp: float = 1_000_000  # mean distance between the switch errors of phased genotypes
    dropout: float = 0.0  # share of a cell's genome where only one molecule was amplified
    error_rate: float = 0.003  # share of reads that show the other allele
    reference_bias: float = 0.04  # share of ALT reads that are not mapped

    @property
    def haplotype_clones(self) -> int:
        return self.loh_clones + 2 * self.mirrored_pairs


SCENARIOS = {
    "tumour": Scenario("five clones and normal cells"),
    "doubled": Scenario("a tumour that doubled its genome", doubled=True),
    "pure": Scenario("no normal cells", normal_share=0),
    "quiet": Scenario(
        "no normal cells, and only focal events",
        cells=200,
        clones=2,
        normal_share=0,
        trunk_events=(0, 6),
        branch_events=(0, 3),
        private_events=0.1,
    ),
    "healthy": Scenario(
        "normal cells in two libraries", cells=200, clones=0, libraries=(Library(1, 0.04), Library(0.4, 0.1))
    ),
    "unstable": Scenario("each cell with its own missegregations", cells=200, clones=0, missegregations=2),
    "plates": Scenario(
        "three libraries, each with its own bias and depth",
        libraries=(Library(1.5, 0.04), Library(0.8, 0.12), Library(0.15, 0.08)),
    ),
    "sparse": Scenario("30,000 fragments a cell", cells=800, fragments=30_000, private_events=0.3),
    "subclones": Scenario(
        "twenty clones, each one event from its parent",
        cells=800,
        clones=20,
        branch_events=(1, 0),
        private_events=1.5,
    ),
    "amplified": Scenario(
        "uneven whole-genome amplification", cells=120, clones=3, fragments=2_000_000, amplification=0.6
    ),
    "haploid": Scenario(
        "a near-haploid tumour", cells=150, clones=2, trunk_events=(1, 3), lost_chromosomes=17
    ),
    "ecdna": Scenario("two amplicons that vary from cell to cell", cells=200, clones=3, circles=2),
    "alleles": Scenario(
        "clones that differ only in haplotype, with phased genotypes",
        clones=6,
        trunk_events=(10, 6),
        trunk_loh=2,
        mirrored_pairs=1,
        loh_clones=1,
        genotypes="phased",
    ),
    "dropout": Scenario(
        "no normal cells, allelic dropout, and only a population's SNPs",
        cells=120,
        clones=4,
        normal_share=0,
        fragments=1_000_000,
        amplification=0.4,
        trunk_events=(10, 6),
        trunk_loh=2,
        mirrored_pairs=1,
        loh_clones=1,
        genotypes="population",
        dropout=0.4,
    ),
}
