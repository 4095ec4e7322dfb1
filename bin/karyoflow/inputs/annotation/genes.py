"""Gene annotations: GTF, GFF3 or BED."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

import pandas as pd

from karyoflow.errors import InputError
from karyoflow.inputs.annotation.features import feature_lines, stranded_regions

GTF_FIELDS = 9
NAME_KEYS = ("gene_name", "Name", "gene", "gene_id", "geneID", "ID")
ATTRIBUTES = {
    key: re.compile(rf"""(?:^"?|;)\s*{key}[ =][\\"']*([^";\\]*[^"';\\\s])""")
    for key in (*NAME_KEYS, "Parent", "transcript_id")
}
GENE_TYPE = re.compile(r"(\w+_)?(pseudo)?gene")  # Ensembl has ncRNA_gene and pseudogene, among others.
PARTS = ("transcript", "mRNA", "exon")  # A file without gene lines has these.

LONGEST_EXON = 25_000  # The longest human exons have a little over 20 kb.
LONGEST_INTRON = 1_250_000  # The longest human introns have a little over 1.1 Mb.
EXON_NUMBER = re.compile(r"[ _.:|-](exon|ex)[ _.-]?\d.*", re.IGNORECASE)  # An example is MYC_exon2.
# Families of small RNAs have one exon and hundreds of copies under one name.
RNA_FAMILY = re.compile(
    r"U\d+(atac)?|Y_RNA|5(_8)?S_rRNA|7SK|Metazoa_SRP|Vault|(SNOR[AD]|SCARNA|sno[A-Z]|tRNA).*"
)


class Piece(NamedTuple):
    """A gene or a part of one, 1-based. Pieces sort by gene, and then by position."""

    contig: str
    gene: str  # All pieces of a gene have this in common, and so may distant copies.
    strand: str
    start: int
    end: int
    name: str
    reach: int  # Another piece that is no further away than this belongs to the same gene.

    def continues_in(self, later: Piece) -> bool:
        is_same = (self.contig, self.gene, self.strand) == (later.contig, later.gene, later.strand)
        return is_same and later.start - self.end <= max(self.reach, later.reach)


def read_genes(path: Path) -> pd.DataFrame:
    """One row for each gene: `chr` as the file spells it, `start` (1-based), `end` and `name`."""
    genes = joined(gtf_pieces(path) if is_gtf(path) else bed_pieces(path))
    if not genes:
        raise InputError(f"{path}: no genes. Give a GTF with gene or exon lines, or a BED with names.")
    rows = sorted({(gene.contig, gene.start, gene.end, gene.name) for gene in genes})
    return pd.DataFrame(rows, columns=["chr", "start", "end", "name"])


def joined(pieces: Iterable[Piece]) -> list[Piece]:
    """One piece for each locus of each gene."""
    genes: list[Piece] = []
    for piece in sorted(pieces):
        last = genes[-1] if genes else None
        if last and last.continues_in(piece):
            genes[-1] = last._replace(end=max(last.end, piece.end), reach=max(last.reach, piece.reach))
        else:
            genes.append(piece)
    return genes


def bed_pieces(path: Path) -> Iterator[Piece]:
    """A line may be a gene, a transcript or an exon. Only a short one can be an exon."""
    for (contig, start, end, label), strand in stranded_regions(path):
        name = EXON_NUMBER.sub("", label) or f"{contig}:{start + 1}-{end}"
        may_be_exon = end - start <= LONGEST_EXON and not RNA_FAMILY.fullmatch(name)
        strand = strand if strand in ("+", "-") else ""
        yield Piece(contig, name, strand, start + 1, end, name, LONGEST_INTRON if may_be_exon else 0)


def is_gtf(path: Path) -> bool:
    _, line = next(feature_lines(path), (0, ""))
    return gtf_fields(line) is not None


def gtf_fields(line: str) -> list[str] | None:
    """The nine fields of a line, if it has them. Spaces may stand for the tabs, and R quotes each field."""
    *fields, attributes = line.split("\t" if "\t" in line else None, GTF_FIELDS - 1) or [""]
    if len(fields) != GTF_FIELDS - 1:
        return None
    fields = [field.strip(' "') for field in fields]
    fits = fields[3].isdecimal() and fields[4].isdecimal() and not fields[2].isdecimal()
    return [*fields, attributes] if fits else None


def attribute(attributes: str, *keys: str) -> str:
    """The value of the first of `keys` that is there, in the syntax of GTF or of GFF3."""
    for key in keys:
        if key in attributes and (found := ATTRIBUTES[key].search(attributes)):
            return unquote(found[1])
    return ""


def gtf_pieces(path: Path) -> Iterator[Piece]:
    """The gene lines, and the transcripts and exons of the genes that have none."""
    described: set[tuple[str, str]] = set()
    parts: dict[tuple[str, str], list[Piece]] = {}
    for number, line in feature_lines(path):
        if (fields := gtf_fields(line)) is None:
            raise InputError(f"{path}, line {number}: not GTF. Expected nine tab-separated fields.")
        contig, _, kind, start, end, _, strand, _, attributes = fields
        if is_gene(kind, attributes):
            gene, name = attribute(attributes, "ID", "gene_id", *NAME_KEYS), attribute(attributes, *NAME_KEYS)
            described |= {(contig, gene), (contig, attribute(attributes, "gene_id"))}
            if name:
                yield Piece(contig, gene, strand, int(start), int(end), name, 0)
        elif kind in PARTS and (gene := gene_of(kind, attributes)) and (contig, gene) not in described:
            name = attribute(attributes, "gene_name", "gene") or gene.removeprefix("gene:")
            transcript = attribute(attributes, "transcript_id", "Parent" if kind == "exon" else "ID")
            piece = Piece(contig, transcript, strand, int(start), int(end), name, LONGEST_INTRON)
            parts.setdefault((contig, gene), []).append(piece)
    for (contig, gene), pieces in parts.items():
        if (contig, gene) not in described:
            # Transcripts of one locus may lie side by side, but copies are further apart than they are long.
            yield from (whole._replace(gene=gene, reach=whole.end - whole.start) for whole in joined(pieces))


def is_gene(kind: str, attributes: str) -> bool:
    """In GFF3 a `pseudogene` may be a transcript, and Ensembl's older files give a gene any type."""
    has_form = GENE_TYPE.fullmatch(kind) or attributes.startswith("ID=gene:")
    return kind == "gene" or bool(has_form and not attribute(attributes, "Parent"))


def gene_of(kind: str, attributes: str) -> str:
    """The gene of a transcript or an exon. In GFF3 an exon names only its transcript, which stands for it."""
    keys = (
        ("gene_id", "geneID", "gene_name")
        if kind == "exon"
        else ("gene_id", "geneID", "Parent", "gene_name", "Name", "ID")
    )
    return attribute(attributes, *keys)
