include { flags } from '../../subworkflows/commands'

process EXPORT {
    tag "${meta.id}"
    label 'process_sample'
    label 'error_ignore'

    input:
    tuple val(meta), path(parts)
    tuple val(settings), path(option_files, stageAs: 'options/?/*', arity: '0..*')

    output:
    tuple val(meta), path('result/*.h5ad'), emit: result, optional: true
    tuple val(meta), path('result/**'), emit: files, optional: true
    tuple val(meta), path('failure.txt'), emit: failure, optional: true
    path 'versions.yml', emit: versions

    script:
    """
    karyoflow_task.py --failure-to failure.txt export ${parts} --out result \\
        --threads ${task.cpus} ${flags(settings, option_files)} ${task.ext.args ?: ''}
    karyoflow_task.py versions > versions.yml
    """

    stub:
    """
    mkdir result
    touch result/${meta.id}.h5ad versions.yml
    """
}
