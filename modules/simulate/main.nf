// The input of the test profiles: the demo's reads, or a matrix of the scTCA paper's largest size.
process SIMULATE {
    tag "${size}"
    label 'process_run'

    input:
    val size
    val code

    output:
    path 'input', emit: folder

    script:
    if (size == 'demo') {
        """
        karyoflow_task.py demo --input-only --outdir .
        """
    }
    else {
        """
        karyoflow_task.py simulate --cells 1000 --bins 24000 --outdir input
        printf 'sample,path\\nsimulated,counts.tsv.gz\\n' > input/samplesheet.csv
        """
    }

    stub:
    """
    mkdir input
    touch input/genome.fa input/cell.bam
    printf 'sample,path\\ndemo,cell.bam\\n' > input/samplesheet.csv
    """
}
