"""The assemblies that karyoflow knows: their chromosomes, aliases and cytobands, as bioframe ships them."""

from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING

from karyoflow.errors import InputError
from karyoflow.genome.contigs import bare

if TYPE_CHECKING:
    import pandas as pd

NO_ASSEMBLY = "none"
# Each assembly under UCSC's name, with its other names.
ASSEMBLIES = {
    "hg38": ("GRCh38",),
    "hg19": ("GRCh37", "b37", "hs37d5"),
    "hs1": ("T2T-CHM13v2.0", "CHM13", "T2T"),
    "mm39": ("GRCm39",),
    "mm10": ("GRCm38",),
    "mm9": ("MGSCv37",),
    "dm6": ("BDGP6",),
    "dm3": ("BDGP5",),
    "danRer10": ("GRCz10",),  # bioframe 0.8 answers for danRer11 with these lengths, so that is left out.
    "ce11": ("WBcel235",),
    "ce10": ("WS220",),
    "sacCer3": ("R64",),
}
# Many tools number X and Y after the last autosome.
NUMBERED = {"homo sapiens": {"23": "X", "24": "Y"}, "mus musculus": {"20": "X", "21": "Y"}}


@dataclass(frozen=True)
class Assembly:
    """Chromosomes have their bare names here, such as `8` and `X`."""

    name: str
    lengths: dict[str, int]
    aliases: dict[str, str]  # from the bare form of an accession or a number to its chromosome
    cytobands: pd.DataFrame | None  # chrom, start (0-based), end, band, stain

    def chromosome(self, contig: str) -> str:
        """The chromosome that a contig's name stands for. Any other contig keeps its bare name."""
        return self.aliases.get(bare(contig), bare(contig))

    def length(self, contig: str) -> int:
        """0 for a contig that is no chromosome."""
        return self.lengths.get(self.chromosome(contig), 0)


def assembly_name(given: str) -> str:
    """UCSC's name for what `--genome` says, or "" for no assembly."""
    names = {other.casefold(): name for name, others in ASSEMBLIES.items() for other in (name, *others)}
    names[NO_ASSEMBLY] = ""
    if given.casefold() not in names:
        raise InputError(
            f"--genome is {given!r}. Give one of {', '.join(ASSEMBLIES)}, or {NO_ASSEMBLY} for any other."
        )
    return names[given.casefold()]


@cache
def load_assembly(name: str) -> Assembly:
    import bioframe  # It loads pandas and matplotlib, which counting has no other use for.

    info = bioframe.assembly_info(name, roles=["assembled"], units=["primary"])
    lengths = {bare(contig): int(length) for contig, length in info.chromsizes.items()}
    aliases = {bare(alias): bare(contig) for alias, contig in info.alias_dict.items()}
    return Assembly(name, lengths, aliases | NUMBERED.get(info.organism, {}), info.cytobands)
