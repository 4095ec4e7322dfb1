include { flags ; repeated } from '../../subworkflows/commands'

process BINS {
    label 'process_run'

    input:
    tuple path(alignments, stageAs: 'alignments/*'), path(spare, stageAs: 'spare/*', arity: '0..*')
    tuple val(settings), path(option_files, stageAs: 'options/?/*', arity: '0..*')

    output:
    path 'bins.npz', emit: bins
    path 'versions.yml', emit: versions

    script:
    """
    karyoflow_task.py bins ${alignments} ${repeated('--spare', spare)} --out bins.npz \\
        --threads ${task.cpus} ${flags(settings, option_files)} ${task.ext.args ?: ''}
    karyoflow_task.py versions > versions.yml
    """

    stub:
    """
    echo ${flags(settings, option_files)} > bins.npz
    touch versions.yml
    """
}
