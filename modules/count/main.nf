include { flags ; repeated ; writeJson } from '../../subworkflows/commands'

process COUNT {
    tag "${meta.id}"
    label 'process_batch'
    label 'error_ignore'

    input:
    tuple val(meta), val(batch), path(alignments, stageAs: 'alignments/?/*', arity: '1..*'), path(indexes, stageAs: 'indexes/?/*', arity: '0..*')
    path bins
    tuple val(settings), path(option_files, stageAs: 'options/?/*', arity: '0..*')

    output:
    tuple val(meta), path("${meta.id}.npz"), emit: counts, optional: true
    tuple val(meta), path('failure.txt'), emit: failure, optional: true
    path 'versions.yml', emit: versions

    script:
    """
    ${writeJson([batches: [batch]], 'plan.json')}
    karyoflow_task.py --failure-to failure.txt count plan.json ${meta.id} ${bins} --out ${meta.id}.npz \\
        ${repeated('--staged', alignments)} ${repeated('--index', indexes)} \\
        --threads ${task.cpus} ${flags(settings, option_files)} ${task.ext.args ?: ''}
    karyoflow_task.py versions > versions.yml
    """

    stub:
    """
    touch ${meta.id}.npz versions.yml
    """
}
