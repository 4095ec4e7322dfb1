include { flags } from '../../subworkflows/commands'

process CALL {
    tag "${meta.id}"
    label 'process_sample'
    label 'error_ignore'

    input:
    tuple val(meta), path(parts)
    tuple val(settings), path(option_files, stageAs: 'options/?/*', arity: '0..*')

    output:
    tuple val(meta), path('call.h5'), emit: part, optional: true
    tuple val(meta), path('failure.txt'), emit: failure, optional: true
    path 'versions.yml', emit: versions

    script:
    """
    karyoflow_task.py --failure-to failure.txt call ${parts} --out call.h5 \\
        --threads ${task.cpus} ${flags(settings, option_files)} ${task.ext.args ?: ''}
    karyoflow_task.py versions > versions.yml
    """

    stub:
    """
    touch call.h5 versions.yml
    """
}
