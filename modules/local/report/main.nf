process REPORT {
    label 'process_run'

    conda { task.ext.environment ?: "${moduleDir}/../../../containers/environment.yml" }
    container { task.ext.image ?: "karyoflow:${workflow.manifest.version}" }

    input:
    path results, stageAs: 'results/*', arity: '0..*'
    val failures
    tuple val(settings), path(option_files, stageAs: 'options/?/*', arity: '0..*')

    output:
    path 'report/**', emit: report
    path 'versions.yml', emit: versions

    when:
    task.ext.when == null || task.ext.when

    script:
    def args = task.ext.args ?: ''
    """
    cat <<'END_FAILURES' > failures.json
    ${groovy.json.JsonOutput.toJson(failures)}
    END_FAILURES
    karyoflow_task.py report ${results ? 'results/*' : ''} --failures failures.json --out report --published \\
        --threads ${task.cpus} ${settings.arguments} ${args}
    karyoflow_task.py versions --process ${task.process} > versions.yml
    """

    stub:
    """
    mkdir -p report/multiqc_sections
    touch report/multiqc_report.html report/cohort.drivers.tsv
    touch report/multiqc_sections/karyoflow_samples_mqc.json report/multiqc_sections/karyoflow_frequencies_mqc.json
    karyoflow_task.py versions --process ${task.process} > versions.yml
    """
}
