include { flags ; writeJson } from '../../subworkflows/commands'

process REPORT {
    label 'process_run'

    input:
    path results, stageAs: 'results/*'
    val failures
    tuple val(settings), path(option_files, stageAs: 'options/?/*', arity: '0..*')

    output:
    path 'report/**', emit: report
    path 'versions.yml', emit: versions

    script:
    """
    ${writeJson(failures, 'failures.json')}
    karyoflow_task.py report ${results} --failures failures.json --out report \\
        --threads ${task.cpus} ${flags(settings, option_files)} ${task.ext.args ?: ''}
    karyoflow_task.py versions > versions.yml
    """

    stub:
    """
    mkdir report
    touch report/multiqc_report.html versions.yml
    """
}
