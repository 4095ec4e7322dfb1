process SIMULATE {
    tag "${size}"
    label 'process_run'

    conda { task.ext.environment ?: "${moduleDir}/../../../containers/environment.yml" }
    container { task.ext.image ?: "karyoflow:${workflow.manifest.version}" }

    input:
    val size
    val code

    output:
    path 'input', emit: folder
    path 'versions.yml', emit: versions

    when:
    task.ext.when == null || task.ext.when

    script:
    if (size == 'demo') {
        """
        karyoflow_task.py demo --input-only --outdir .
        karyoflow_task.py versions --process ${task.process} > versions.yml
        """
    }
    else {
        """
        karyoflow_task.py simulate --cells 1000 --bins 24000 --outdir input
        printf 'sample,path\\nsimulated,counts.tsv.gz\\n' > input/samplesheet.csv
        karyoflow_task.py versions --process ${task.process} > versions.yml
        """
    }

    stub:
    """
    mkdir input
    touch input/genome.fa input/cell.bam
    printf 'sample,path\\ndemo,cell.bam\\n' > input/samplesheet.csv
    karyoflow_task.py versions --process ${task.process} > versions.yml
    """
}
