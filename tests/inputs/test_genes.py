import gzip

import pytest

from karyoflow.errors import InputError
from karyoflow.inputs.annotation.genes import read_genes
from saved_files import EXCEL_FORMS, save_as

GENES = [["chr8", 101, 900, "MYC"], ["chr9", 11, 50, "NA"]]
FILES = {
    "genes.gtf": """##format: gtf
chr8\tx\tgene\t101\t900\t.\t+\t.\tgene_id "G1"; gene_name "MYC";
chr8\tx\texon\t101\t200\t.\t+\t.\tgene_id "G1"; gene_name "MYC";
chr9\tx\tgene\t11\t50\t.\t-\t.\tgene_id "NA";
""",
    "exons.gtf": """chr8\tx\texon\t101\t200\t.\t+\t.\tgene_id "MYC"; transcript_id "T1";
chr8\tx\texon\t800\t900\t.\t+\t.\tgene_id "MYC"; transcript_id "T1";
chr9\tx\texon\t11\t50\t.\t-\t.\tgene_id "NA"; transcript_id "T2";
""",
    "genes.gff3": """chr8\tx\tgene\t101\t900\t.\t+\t.\tID=gene:G1;Name=MYC;gene_id=G1
chr9\tx\tgene\t11\t50\t.\t-\t.\tID=NA
##FASTA
>chr8
""",
    "ensembl.gff3": """chr8\tx\tchromosome\t1\t9000\t.\t.\t.\tID=chromosome:8
chr8\tx\tncRNA_gene\t101\t900\t.\t+\t.\tID=gene:G1;Name=MYC;gene_id=G1
chr8\tx\tmRNA\t101\t800\t.\t+\t.\tID=transcript:T1;Parent=gene:G1;Name=MYC-201
chr8\tx\texon\t101\t200\t.\t+\t.\tParent=transcript:T1;Name=E1
###
chr9\tx\tpseudogene\t11\t50\t.\t-\t.\tID=gene:NA;gene_id=NA
chr9\tx\tpseudogene\t11\t40\t.\t-\t.\tID=transcript:T2;Parent=gene:NA;Name=NA-201
chr9\tx\tbiological_region\t1\t5\t.\t.\t.\tlogic_name=cpg
""",
    "transgene.gtf": """chr8\tx\texon\t101\t200\t.\t+\t.\tgene_id "G1"; transcript_id "T1";
chr8\tx\tgene\t101\t900\t.\t+\t.\tgene_id "G1"; db_xref "x"; gene "MYC";
chr9\tx\texon\t11\t50\t.\t-\t.\tgene_id "NA"; transcript_id "T2";
""",
    "from R.gtf": """"chr8"\t"x"\t"gene"\t101\t900\t"."\t"+"\t"."\t"gene_id \\"G1\\"; gene_name \\"MYC\\";"
chr9\tx\tgene\t11\t50\t.\t-\t.\t"gene_id ""NA"";"
""",
    "exons.bed": "chr8\t800\t900\tMYC\nchr8\t100\t200\tMYC\nchr9\t10\t50\tNA\n",
    "numbered exons.bed": "chr8 100 200 MYC_exon1\nchr8 800 900 MYC_exon2\nchr9 10 50 NA_exon_0_0_chr9_11_r",
    "quoted.bed": '"chr8"\t1e+02\t900\t"MYC"\nchr9\t10\t50\t\'NA\'\n',
    "write.csv": '"","chr","start","end","gene"\n"1","chr8",100,900,"MYC"\n"2","chr9",10,50,"NA"\n',
    "write.table": '"chr" "start" "end" "id"\n"1" "chr8" 100 900 "MYC"\n"2" "chr9" 10 50 "NA"\n',
    "other order.csv": "Gene name,Chromosome,Start (bp),End (bp)\nMYC,chr8,100,900\nNA,chr9,10,50\n",
    "remark.bed": "# chrom start end name\nchr8\t100\t900\tMYC\nchr9\t10\t50\tNA\n",
    "spaced header.bed": "chrom start end name\nchr8\t100\t900\tMYC\nchr9\t10\t50\tNA\n",
    "joined.bed": "chr8\t100\t900\tMYC\nchrom\tstart\tend\tname\nchr9\t10\t50\tNA\n",
    "titled.csv": "Our genes;;;\n;;;\nchr8;100;900;MYC\nchr9;10;50;NA\n;;;\n",
    "transcripts.bed": "track x=y\r\nchr8\t100\t500\tMYC\r\nchr9\t10\t50\tNA\r\nchr8\t300\t900\tMYC\r\n",
}


@pytest.mark.parametrize("name", FILES)
def test_every_format_gives_the_same_genes(tmp_path, name):
    path = tmp_path / f"{name}.gz"
    path.write_bytes(gzip.compress(FILES[name].encode()))
    assert read_genes(path)[["chr", "start", "end", "name"]].to_numpy().tolist() == GENES


def loci(path, *lines):
    path.write_text("\n".join(lines))
    return read_genes(path)[["start", "end"]].to_numpy().tolist()


@pytest.mark.parametrize("kind", ["gene", "transcript", "exon"])
@pytest.mark.parametrize(("distance", "transcript"), [(50_000, "T2"), (5_000_000, "T1")])
def test_one_gene_id_at_two_loci_is_two_genes(tmp_path, kind, distance, transcript):
    line = '1\tx\t{}\t{}\t{}\t.\t+\t.\tgene_id "G"; transcript_id "{}";'.format
    copies = [[1, 900], [distance, distance + 900]]
    assert loci(tmp_path / "gtf", line(kind, *copies[0], "T1"), line(kind, *copies[1], transcript)) == copies


def test_exons_join_across_an_intron_but_not_across_an_arm_or_a_strand(tmp_path):
    exons = [(0, "+"), (400_000, "+"), (600_000, "-"), (9_000_000, "+")]
    found = loci(tmp_path / "bed", *(f"1\t{start}\t{start + 100}\tG\t0\t{strand}" for start, strand in exons))
    assert found == [[1, 400_100], [600_001, 600_100], [9_000_001, 9_000_100]]


def test_whole_genes_of_one_name_stay_apart(tmp_path):
    assert len(loci(tmp_path / "bed", "5\t70049000\t70078000\tSMN1", "5\t70925000\t70953000\tSMN1")) == 2


@pytest.mark.parametrize("form", EXCEL_FORMS)
def test_a_bed_from_excel(tmp_path, form):
    path = save_as(
        tmp_path / "genes", [[8, 127_735_433, 127_742_951, "MYC région"], ["X", 0, 9, "1E10"]], form
    )
    assert read_genes(path).to_numpy().tolist() == [
        ["8", 127_735_434, 127_742_951, "MYC région"],
        ["X", 1, 9, "1E10"],
    ]


def test_distant_copies_of_a_name_stay_apart(tmp_path):
    (path := tmp_path / "genes.bed").write_text("1\t0\t100\tU6\n1\t9000\t9100\tU6\n")
    assert read_genes(path)["end"].tolist() == [100, 9100]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no genes"),
        ("1\t5\t9\tA\nMYC\n", "line 2: 'MYC' is not BED"),
        ("MYC\nKRAS\n", "line 1: 'MYC' is not BED"),
        ("1\tNA\t9\tA\n1\t5\t9\tB\n", "line 1: .* is not BED"),
        ("1\t1.000\t25.000\tA\n", "line 1: .*plain whole numbers"),
        ("1\t9\t5\tA\n", "line 1: .*in that order"),
    ],
)
def test_other_files_are_refused(tmp_path, text, cause):
    (path := tmp_path / "genes.bed").write_text(text)
    with pytest.raises(InputError, match=cause):
        read_genes(path)
