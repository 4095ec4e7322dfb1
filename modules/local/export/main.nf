process EXPORT {
    tag "${meta.id}"
    label 'process_sample'
    label 'error_ignore'

    conda { task.ext.environment ?: "${moduleDir}/../../../containers/environment.yml" }
    container { task.ext.image ?: "karyoflow:${workflow.manifest.version}" }

    input:
    tuple val(meta), path(parts)
    tuple val(settings), path(option_files, stageAs: 'options/?/*', arity: '0..*')

    output:
    tuple val(meta), path('result/*.h5ad'), emit: result, optional: true
    tuple val(meta), path('result/*'), emit: files, optional: true
    tuple val(meta), path('summary.txt'), emit: summary, optional: true
    tuple val(meta), path('failure.txt'), emit: failure, optional: true
    path 'versions.yml', emit: versions

    when:
    task.ext.when == null || task.ext.when

    script:
    def args = task.ext.args ?: ''
    """
    karyoflow_task.py --failure-to failure.txt export ${parts} --out result --summary-to summary.txt \\
        --threads ${task.cpus} ${settings.arguments} ${args}
    karyoflow_task.py versions --process ${task.process} > versions.yml
    """

    stub:
    """
    mkdir result
    touch result/${meta.id}.h5ad result/${meta.id}.cells.tsv result/${meta.id}.explorer.html
    echo ${meta.id}: stub > summary.txt
    karyoflow_task.py versions --process ${task.process} > versions.yml
    """
}
