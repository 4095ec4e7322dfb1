"""SNPs, cellsnp-lite's folder and a CRAM's genome reach the tasks that need them, as staged files."""

from pathlib import Path

from alignment_files import read_part, write_sheet
from allele_files import (
    by_site,
    genome_sites,
    random_fragments,
    write_fasta,
    write_records,
    write_sites,
    write_vcf,
)
from cellsnp_files import CELLS, write_folder, write_matrix
from runs import karyoflow


def test_both_schedulers_count_the_same_alleles_and_resume_notices_a_changed_file(nextflow, tmp_path):
    (given := tmp_path / "it's given").mkdir()
    fasta = write_fasta(given / "genome.fa")
    write_records(given / "a.cram", random_fragments(200, 0), fasta=fasta)
    write_sites(given / "common.vcf", genome_sites(step=7))
    write_matrix(given / "counts.tsv")
    write_folder(given / "cellsnp")
    write_vcf(given / "donor.vcf", ["chr1 1001 A G . GT 0|1"])
    rows = ["reads,a.cram,a,common.vcf,", "matrix,counts.tsv,,donor.vcf,cellsnp"]
    sheet = write_sheet(given / "sheet.csv", "sample,path,cell,snps,alleles", *rows)
    options = ["--input", sheet, "--fasta", fasta, "--until", "assemble"]
    karyoflow("run", *options, "--outdir", tmp_path / "local")
    record = 'process { withName: ASSEMBLE { beforeScript = { "echo ${meta.alleles} > estimate.txt" } } }'
    options += nextflow.configure(record)
    nextflow.run(*options)
    folders = nextflow.tasks.set_index("name")["workdir"].map(Path)
    for name in ("reads", "matrix"):
        ours, local = (
            read_part(out / name / f"{name}.h5ad") for out in (nextflow.results, tmp_path / "local")
        )
        assert by_site(ours) == by_site(local) != {}
        assert ours.alleles.sites.equals(local.alleles.sites)
        assert list(ours.about["notes"]) == list(local.about["notes"])

        # These two numbers set the memory of ASSEMBLE, and that of CALL.
        folder = folders[f"COUNT_CELLS:ASSEMBLE ({name})"]
        assert int((folder / "estimate.txt").read_text()) > 0
        sizes = list(map(int, (folder / "shape.txt").read_text().split()))
        assert sizes[2:] == [ours.alleles.counts.nnz, len(ours.alleles.sites)]

    staged = {
        task.name.split(":")[-1]: {path.name for path in Path(task.workdir).rglob("*") if path.is_symlink()}
        for task in nextflow.tasks.itertuples()
    }
    assert staged["COUNT (reads-0001)"] > {"a.cram", "genome.fa", "sites.npz"}
    assert staged["ASSEMBLE (matrix)"] > {"donor.vcf", "cellSNP.base.vcf", "cellSNP.tag.AD.mtx"}
    assert staged["ASSEMBLE (reads)"].isdisjoint({"common.vcf", "genome.fa"})

    write_sites(given / "common.vcf", genome_sites(step=9))
    (given / "cellsnp" / "cellSNP.samples.tsv").write_text("\n".join(CELLS[::-1]))
    nextflow.run(*options, "-resume")
    assert nextflow.executed == ["ASSEMBLE", "ASSEMBLE", "COUNT", "EXPORT", "EXPORT", "SNPS"]
