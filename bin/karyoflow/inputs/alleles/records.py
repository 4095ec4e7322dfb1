"""The records of a VCF that can tell two haplotypes apart, streamed through Arrow's parser."""

import codecs
import re
import zlib
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from pyarrow import compute, csv

from karyoflow.errors import InputError
from karyoflow.inputs.alleles.vcf import FIXED_COLUMNS, VcfHeader, open_vcf
from karyoflow.store.alleles import Genotype

BLOCK_BYTES = 1 << 22  # No line may be longer.
BASES = frozenset("ACGT")
PASSING = ("PASS", ".", "")
# Why a record is left out, as the words that follow their number.
REASONS = ("", "filtered", "without a genotype", "homozygous", "not SNVs", "with two ALT bases")
USABLE, FILTERED, MISSING, HOMOZYGOUS, NO_SNV, TWO_ALTS = range(len(REASONS))

SNV = np.dtype(
    [
        *[("record", "u4"), ("contig", "i4"), ("position", "i4"), ("phase_set", "i4")],
        *[("ref", "u1"), ("alt", "u1"), ("genotype", "u1")],
    ]
)


@dataclass(frozen=True)
class Variants:
    """What a file holds, in its own order."""

    snvs: np.ndarray  # of SNV. `contig` is a place in `contigs`, and the bases are ASCII codes.
    contigs: list[str]
    n_records: int
    left_out: Counter[str]  # records by reason


def read_variants(path: Path, header: VcfHeader) -> Variants:
    """The donor's heterozygous SNVs or, in a list of sites, the SNVs with one ALT base."""
    contigs: dict[str, int] = {}
    blocks, reasons = [np.zeros(0, SNV)], np.zeros(len(REASONS), int)
    for batch in parse(path, header):
        calls = sample_field(batch, "GT") if header.donor else ""
        alleles = compute.binary_join_element_wise(batch["FILTER"], batch["REF"], batch["ALT"], calls, "\t")
        reason, ref, alt, genotype = by_distinct(alleles, classify).T
        snvs = np.zeros(len(batch), SNV)
        snvs["record"] = reasons.sum() + np.arange(len(batch))
        snvs["contig"] = by_distinct(batch["CHROM"], lambda name: contigs.setdefault(name, len(contigs)))
        snvs["position"] = positions(path, batch)
        snvs["ref"], snvs["alt"], snvs["genotype"] = ref, alt, genotype
        if (is_phased := genotype >= Genotype.REF_FIRST).any():
            snvs["phase_set"] = by_distinct(sample_field(batch, "PS"), phase_set_number) * is_phased
        blocks.append(snvs.compress(reason == USABLE))
        reasons += np.bincount(reason, minlength=len(REASONS))
    left_out = Counter(dict(zip(REASONS[1:], reasons[1:].tolist(), strict=True)))
    return Variants(np.concatenate(blocks), list(contigs), int(reasons.sum()), left_out)


def parse(path: Path, header: VcfHeader) -> Iterator[pa.RecordBatch]:
    """Blocks of records as text, without the further headers of files that were joined with cat."""
    names = [*FIXED_COLUMNS, "FORMAT", "sample", *map(str, range(header.n_columns))][: header.n_columns]
    needed = ["CHROM", "POS", "REF", "ALT", "FILTER", *(["FORMAT", "sample"] if header.donor else [])]
    malformed = []

    def skip_remarks(row: csv.InvalidRow) -> str:
        if row.text.lstrip('" ').startswith("#") or not row.text.strip():
            return "skip"
        malformed.append(f", line {row.number}: {row.actual_columns} fields under {len(names)} columns")
        return "error"

    fields = csv.ParseOptions(delimiter="\t", quote_char=False, invalid_row_handler=skip_remarks)
    values = csv.ConvertOptions(column_types=dict.fromkeys(needed, pa.string()), include_columns=needed)
    with open_vcf(path) as (stream, encoding):
        # The line of the columns is read as a record, because Arrow takes a file without any for a fault.
        rows = csv.ReadOptions(
            use_threads=False,
            block_size=BLOCK_BYTES,
            skip_rows_after_names=header.n_lines - 1,
            column_names=names,
            encoding=codecs.lookup(encoding).name,
        )
        try:
            for batch in csv.open_csv(stream, rows, fields, values):
                is_record = by_distinct(batch["CHROM"], lambda name: name.lstrip('" ')[:1] not in ("#", ""))
                if is_record.any():
                    yield batch if is_record.all() else batch.filter(is_record)
        except pa.ArrowInvalid as error:
            fault = next(iter(malformed), f": not readable as VCF ({error})")
            raise InputError(f"{path}{fault}. Copy or make the file again.") from error


def by_distinct(texts: pa.Array, convert: Callable[[str], Any]) -> np.ndarray:
    """`convert` of each text. It is called once for each distinct one, of which there are few."""
    encoded = compute.dictionary_encode(texts)
    converted = np.array([convert(text.strip(" ")) for text in encoded.dictionary.to_pylist()])
    return converted.take(encoded.indices.to_numpy(), axis=0)


def positions(path: Path, batch: pa.RecordBatch) -> np.ndarray:
    texts = compute.ascii_trim_whitespace(batch["POS"])
    try:
        return compute.cast(texts, pa.int32()).to_numpy()
    except pa.ArrowInvalid as error:
        wrong = next(text for text in texts.to_pylist() if not re.fullmatch("[0-9]{1,9}", text))
        raise InputError(
            f"{path}: has the position {wrong[:40]!r}. Give whole numbers without separators or exponents."
        ) from error


def sample_field(batch: pa.RecordBatch, key: str) -> pa.Array:
    """The sample's value of one key of FORMAT. It is empty if the key or its value is left out."""
    place = by_distinct(batch["FORMAT"], lambda keys: [*keys.split(":"), key].index(key))
    has_key = by_distinct(batch["FORMAT"], lambda keys: key in keys.split(":"))
    if not has_key.any():
        return pa.repeat("", len(batch))
    values = compute.split_pattern(batch["sample"], ":", max_splits=int(place.max()) + 1)
    offsets = values.offsets.to_numpy()
    is_absent = ~has_key | (place >= np.diff(offsets))
    return values.values.take(pa.array(offsets[:-1] + place, mask=is_absent)).fill_null("")


def phase_set_number(name: str) -> int:
    """0 for the set of all phased genotypes that name none. Some programs name their sets with words."""
    if name in (".", ""):
        return 0
    return (int(name) if name.isdecimal() else zlib.crc32(name.encode())) % 2**31


@lru_cache(maxsize=1 << 16)
def classify(fields: str) -> tuple[int, int, int, int]:
    """From FILTER, REF, ALT and GT between tabs: why the record is left out, its bases and its genotype."""
    verdict, ref, alts, call = (field.strip('" ') for field in fields.upper().split("\t"))
    bases = [substituted_base(ref, alt) for alt in alts.split(",")]
    if verdict not in PASSING:
        return FILTERED, 0, 0, 0
    genotype = Genotype.UNKNOWN
    if call:
        called = re.split("[/|]", call.lstrip("/|"))  # VCF 4.4 allows a separator before the first allele.
        if not all(allele.isdecimal() and int(allele) <= len(bases) for allele in called):
            return MISSING, 0, 0, 0
        if len(set(called)) == 1:
            return HOMOZYGOUS, 0, 0, 0
        bases = [bases[int(allele) - 1] for allele in set(called) if int(allele)]
        if not all(bases):
            return NO_SNV, 0, 0, 0
        genotype = Genotype.HETEROZYGOUS
        if len(called) == 2 and "/" not in call:
            genotype = Genotype.ALT_FIRST if int(called[0]) else Genotype.REF_FIRST
    distinct = set(bases) - {""}
    if len(distinct) != 1:
        return TWO_ALTS if distinct else NO_SNV, 0, 0, 0
    return USABLE, ord(ref[0]), ord(distinct.pop()), genotype


def substituted_base(ref: str, alt: str) -> str:
    """The base that ALT puts in the place of REF's first, or "" if it does anything else.

    An SNV that shares its record with a deletion carries the deleted bases along, as GT does for AT.
    """
    is_snv = ref[:1] in BASES and alt[:1] in BASES and ref[0] != alt[0] and ref[1:] == alt[1:]
    return alt[0] if is_snv else ""
