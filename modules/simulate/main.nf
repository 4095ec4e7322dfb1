// The input of the test profiles.
process SIMULATE {
    tag "${size}"
    label 'process_run'

    input:
    val size
    val code

    output:
    path 'input', emit: folder

    script:
    """
    karyoflow_task.py demo --input-only --outdir . --threads ${task.cpus}
    """

    stub:
    """
    mkdir input
    touch input/genome.fa input/cell.bam
    printf 'sample,path\\ndemo,cell.bam\\n' > input/samplesheet.csv
    """
}
