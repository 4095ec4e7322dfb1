"""Reading VCF and BCF as their programs write them."""

import gzip

import pysam
import pysam.bcftools
import pytest
from hypothesis import given
from hypothesis import strategies as st

from alignment_files import BIN_SIZE, BINNED, CONTIGS
from allele_files import write_vcf
from karyoflow.errors import InputError
from karyoflow.genome.bins import Bins
from karyoflow.inputs.alleles import records
from karyoflow.inputs.alleles.placing import read_snps
from karyoflow.reads.bam.bgzf import EOF_BLOCK
from karyoflow.store.alleles import Genotype

BINS = Bins.tile({name: CONTIGS[name] for name in BINNED}, BIN_SIZE)
UNKNOWN, UNPHASED, REF_FIRST, ALT_FIRST = Genotype

# Each record, with the bases, genotype and phase set that it gives.
DONOR = {
    "chr2 5 A G PASS GT 0|1": ("AG", REF_FIRST, 0),
    "chr1 1000 C T . GT:DP:PS 1|0:9:700": ("CT", ALT_FIRST, 700),
    "chr1 1001 c t . GT:PS:DP 0|1:700:9": ("CT", REF_FIRST, 700),
    "chr1 1 A G PASS GT:DP:PS 0|1:9": ("AG", REF_FIRST, 0),
    "chr1 2 A G PASS GT:PS 1/0:700": ("AG", UNPHASED, 0),
    "chr1 3 A G,T PASS GT 2|0": ("AT", ALT_FIRST, 0),
    "chr1 4 A G,<NON_REF> PASS GT 0/1": ("AG", UNPHASED, 0),
    "chr1 5 AT A,GT PASS GT 0/2": ("AG", UNPHASED, 0),
    "chr1 6 A G PASS GT 0|0|1": ("AG", UNPHASED, 0),
    "chr1 7 A G PASS GT:DP 0/1:3": ("AG", UNPHASED, 0),
    "chr1 7 A G PASS GT:DP 0/1:4": None,
    "chr1 7 A T PASS GT 0/0": None,
    "chr1 7 AC A PASS GT 0/1": None,
    "chr1 8 A G PASS GT 1/0": None,
    "chr1 8 A T PASS GT 0/1": None,
    "chr1 9 A G,T PASS GT 1/2": None,
    "chr1 10 A G LowQual GT 0/1": None,
    "chr1 11 A G PASS GT 1|1": None,
    "chr1 12 A G PASS GT 1": None,
    "chr1 13 A G PASS GT ./.": None,
    "chr1 14 A G PASS GT ./1": None,
    "chr1 15 A G,* PASS GT 0/2": None,
    "chr1 16 AC GT PASS GT 0/1": None,
    "chr1 17 N G PASS GT 0/1": None,
    "chr1 18 A . PASS GT 0/0": None,
    "chrM 5 A G PASS GT 0/1": None,
    "chrX 9001 T A PASS GT 0/1": ("TA", UNPHASED, 0),
}
EXPECTED = sorted((line.split()[0], int(line.split()[1]), *site) for line, site in DONOR.items() if site)


def sites_of(path, bins=BINS):
    sites = read_snps(path, bins, None).sites
    assert ((bins.start[sites.bin] <= sites.position) & (sites.position <= bins.end[sites.bin])).all()
    bases = [chr(ref) + chr(alt) for ref, alt in zip(sites.ref, sites.alt, strict=True)]
    contigs = bins.names[bins.contig[sites.bin]]
    return list(zip(contigs, sites.position, bases, sites.genotype, sites.phase_set, strict=True))


def test_a_donors_heterozygous_snvs_are_kept_and_the_rest_is_accounted_for(tmp_path):
    path = write_vcf(tmp_path / "donor.vcf", DONOR)
    assert sites_of(path) == EXPECTED
    assert read_snps(path, BINS, None).sites.note == (
        "donor.vcf: 11 heterozygous SNVs. Records left out: 4 homozygous, 4 not SNVs, 3 repeated, "
        "2 without a genotype, 1 filtered, 1 with two ALT bases, 1 outside the bins."
    )


def test_a_list_of_sites_has_no_genotypes(tmp_path):
    lines = [
        "chr1 3 A G .",
        "chr1 4 A G,GT PASS",
        "chr1 5 A G,T .",
        "chr1 6 A G .",
        "chr1 6 A T .",
        "chr1 7 A . .",
    ]
    path = write_vcf(tmp_path / "common.vcf", lines, samples=())
    assert sites_of(path) == [("chr1", 3, "AG", UNKNOWN, 0), ("chr1", 4, "AG", UNKNOWN, 0)]


def test_phase_sets_that_are_words_stay_apart(tmp_path):
    lines = [f"chr1 {at} A G . GT:PS 0|1:{name}" for at, name in enumerate(["PAT", "MAT", "PAT", "."], 1)]
    first, second, third, unnamed = (site[-1] for site in sites_of(write_vcf(tmp_path / "a.vcf", lines)))
    assert first == third != second != unnamed == 0


@pytest.mark.parametrize("kind", ["z", "b", "u"])
def test_every_form_that_bcftools_writes(tmp_path, kind):
    plain, path = write_vcf(tmp_path / "donor.vcf", DONOR), tmp_path / "converted"
    pysam.bcftools.view("-O", kind, "-o", str(path), str(plain), catch_stdout=False)
    assert sites_of(path) == EXPECTED


SAVED = {
    "gzip": lambda text: gzip.compress(text.encode()),
    "windows": lambda text: text.replace("\n", "\r\n").encode("utf_8_sig"),
    "powershell": lambda text: text.encode("utf_16"),
    "latin": lambda text: text.replace("Depth", "Tiefe in Übersicht").encode("cp1252"),
    "no prefix": lambda text: text.replace("chr", "").encode(),
    "some prefixes": lambda text: text.replace("\nchr1\t1", "\n1\t1").encode(),
    "joined with cat": lambda text: f"{text}\n{text}".encode(),
    "log and blank lines above": lambda text: f"nohup: ignoring input\n\n\n{text}".encode(),
    "no last line break": lambda text: text.rstrip().encode(),
}


@pytest.mark.parametrize("form", SAVED)
def test_a_file_as_people_save_it(tmp_path, form):
    path = write_vcf(tmp_path / "donor.vcf", DONOR)
    path.write_bytes(SAVED[form](path.read_text()))
    assert sites_of(path) == EXPECTED


@given(st.permutations(list(DONOR)), st.sampled_from([150, 700, 1 << 20]))
def test_neither_the_order_nor_the_blocks_matter(tmp_path_factory, lines, block_bytes):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(records, "BLOCK_BYTES", block_bytes)
        path = write_vcf(tmp_path_factory.mktemp("order") / "donor.vcf", lines)
        assert sites_of(path) == EXPECTED
        placed = read_snps(path, BINS, None)
    assert [int(lines[record].split()[1]) for record in placed.records] == placed.sites.position.tolist()


def test_plinks_lengths_are_no_sign_of_another_build(tmp_path):
    path = write_vcf(tmp_path / "a.vcf", DONOR, contigs={"chr1": 1_002}, comments=["##source=PLINKv1.90"])
    assert sites_of(path) == EXPECTED


@pytest.mark.parametrize(
    ("lines", "settings", "message"),
    [
        (DONOR, {"contigs": {"chr1": 31_000}}, "chr1 is 31,000 bases long here and 30,500.*builds differ"),
        (["chr2 20001 A G . GT 0/1"], {"contigs": {}}, "a SNP at chr2:20,001.*ends at 20,000.*builds differ"),
        (["2L 5 A G . GT 0/1"], {"contigs": {}}, r"its contigs \('2L'\) match none"),
        ([], {"samples": ("tumour", "normal")}, r"has 2 samples \('tumour', 'normal'\).*bcftools view -s"),
        ([], {}, "no records"),
        (
            ["chr1 5 A G . GT 1/1", "chr1 6 A G . GT ./."],
            {},
            "no heterozygous SNVs.*1 without a genotype, 1 homo",
        ),
        (["chr1 5 A G . GT 0/1", "chr1 6 A G ."], {}, "line 13: 8 fields under 10 columns"),
        (["chr1 1e+04 A G . GT 0/1"], {}, r"the position '1e\+04'"),
    ],
)
def test_a_faulty_file_is_refused_with_its_cause(tmp_path, lines, settings, message):
    with pytest.raises(InputError, match=f"donor.vcf.*{message}"):
        sites_of(write_vcf(tmp_path / "donor.vcf", lines, **settings))


def test_what_is_no_whole_vcf_is_refused(tmp_path):
    plain, path = write_vcf(tmp_path / "donor.vcf", DONOR), tmp_path / "copy"
    pysam.tabix_compress(str(plain), str(path))
    contents = {
        path.read_bytes().removesuffix(EOF_BLOCK): "truncated",
        gzip.compress(plain.read_bytes())[:-20]: "cannot be read",
        plain.read_bytes().replace(b"\t", b" "): "with tabs between them",
        b"chr1\t4\t5\n": "not a VCF or BCF",
        b"": "not a VCF or BCF",
    }
    for content, message in contents.items():
        path.write_bytes(content)
        with pytest.raises(InputError, match=message):
            sites_of(path)
