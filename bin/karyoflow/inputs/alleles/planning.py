"""Where a sample's SNPs and allele counts come from. No file has to be at hand for that."""

from karyoflow.inputs.alleles.folder import candidates
from karyoflow.inputs.sheets.samplesheet import Row
from karyoflow.options import Options
from karyoflow.reads.bam.alignments import is_alignment
from karyoflow.store.plan import Batch, PlannedSample

NO_ALLELES_IN_MATRIX = (
    "a matrix holds no alleles. Give cellsnp-lite's folder in a samplesheet's column alleles."
)


def plan_alleles(rows: list[Row], sample: PlannedSample, batches: list[Batch], options: Options) -> list[str]:
    """Add what one sample's rows say of alleles to its description, and return the problems."""
    problems = [
        f"{row.where}alleles goes with a count matrix, and {row.path} holds reads. Their alleles are counted "
        "at the sites under snps."
        for row in rows
        if row.alleles and is_alignment(row.path)
    ][:1]
    vcfs = {row.snps: row for row in reversed(rows) if row.snps}
    folders = sorted({row.alleles for row in rows} - {""})
    if vcfs:
        sample["snps"], where = min(vcfs), vcfs[max(vcfs)].where
        if len(vcfs) > 1:
            problems.append(
                f"{where}the sample's rows differ in snps ({', '.join(sorted(vcfs))}). A sample has one "
                "donor and one VCF. `bcftools concat` joins the files of several chromosomes."
            )
        if not batches and not folders:
            problems.append(f"{where}snps is given, but {NO_ALLELES_IN_MATRIX}")
    if folders:
        sample["allele_files"] = sorted(vcfs) + [file for folder in folders for file in candidates(folder)]

    for batch in batches if vcfs or options.snps else ():
        if any(path.lower().endswith(".cram") for path in batch["files"]):
            batch["needs_reference"] = True
    if not options.fasta and any(batch.get("needs_reference") for batch in batches):
        problems.append(
            f"Sample {sample['name']}: alleles are counted from the reads' bases, which CRAM stores as "
            "differences from a genome. Give that genome with --fasta. It is never looked up."
        )
    return problems
