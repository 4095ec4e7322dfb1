// Users name their files, so a path is quoted for the shell.
def quote(text) {
    return "'" + text.toString().replace("'", "'\\''") + "'"
}

process SNPS {
    tag "${meta.id}"
    label 'process_sample'
    label 'error_ignore'

    conda { task.ext.environment ?: "${moduleDir}/../../../containers/environment.yml" }
    container { task.ext.image ?: "karyoflow:${workflow.manifest.version}" }

    input:
    tuple val(meta), path(vcf, stageAs: 'snps/*')
    path bins
    tuple val(settings), path(option_files, stageAs: 'options/?/*', arity: '0..*')

    output:
    tuple val(meta), path('sites.npz'), emit: sites, optional: true
    tuple val(meta), path('failure.txt'), emit: failure, optional: true
    path 'versions.yml', emit: versions

    when:
    task.ext.when == null || task.ext.when

    script:
    def args = task.ext.args ?: ''
    """
    karyoflow_task.py --failure-to failure.txt snps ${quote(vcf)} ${bins} --out sites.npz \\
        --threads ${task.cpus} ${settings.arguments} ${args}
    karyoflow_task.py versions --process ${task.process} > versions.yml
    """

    stub:
    """
    touch sites.npz
    karyoflow_task.py versions --process ${task.process} > versions.yml
    """
}
