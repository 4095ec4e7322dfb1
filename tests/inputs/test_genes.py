import gzip

import pytest

from karyoflow.errors import InputError
from karyoflow.inputs.annotation.genes import read_genes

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
    "transcripts.bed": "track x=y\r\nchr8\t100\t500\tMYC\r\nchr9\t10\t50\tNA\r\nchr8\t300\t900\tMYC\r\n",
}


@pytest.mark.parametrize("name", FILES)
def test_every_format_gives_the_same_genes(tmp_path, name):
    path = tmp_path / f"{name}.gz"
    path.write_bytes(gzip.compress(FILES[name].encode()))
    assert read_genes(path)[["chr", "start", "end", "name"]].to_numpy().tolist() == GENES


def test_distant_copies_of_a_name_stay_apart(tmp_path):
    (path := tmp_path / "genes.bed").write_text("1\t0\t100\tU6\n1\t9000\t9100\tU6\n")
    assert read_genes(path)["end"].tolist() == [100, 9100]


@pytest.mark.parametrize(
    ("text", "cause"), [("", "no genes"), ("1\t5\t9\tA\nMYC\n", "line 2: 'MYC' is not BED")]
)
def test_other_files_are_refused(tmp_path, text, cause):
    (path := tmp_path / "genes.bed").write_text(text)
    with pytest.raises(InputError, match=cause):
        read_genes(path)
