include { flags ; repeated ; writeJson } from '../../subworkflows/commands'

process ASSEMBLE {
    tag "${meta.id}"
    label 'process_sample'
    label 'error_ignore'

    input:
    tuple val(meta), val(sample), path(sources, stageAs: 'sources/?/*', arity: '0..*'), path(bins), path(counts)
    tuple val(settings), path(option_files, stageAs: 'options/?/*', arity: '0..*')

    output:
    tuple val(meta), path('assemble.h5'), path('shape.txt'), emit: part, optional: true
    tuple val(meta), path('failure.txt'), emit: failure, optional: true
    path 'versions.yml', emit: versions

    script:
    """
    ${writeJson([samples: [sample]], 'plan.json')}
    karyoflow_task.py --failure-to failure.txt assemble plan.json ${meta.id} ${bins} ${counts} \\
        ${repeated('--staged', sources)} --out assemble.h5 --shape-to shape.txt \\
        --threads ${task.cpus} ${flags(settings, option_files)} ${task.ext.args ?: ''}
    karyoflow_task.py versions > versions.yml
    """

    stub:
    """
    touch assemble.h5 versions.yml
    echo 100 1000 > shape.txt
    """
}
