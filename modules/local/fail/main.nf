// The failure is ignored, so that the rest of the run completes. `workflow.failOnIgnore` then sets the exit status.
process FAIL {
    tag "${meta.id}"
    label 'process_single'
    label 'error_ignore'

    conda { task.ext.environment ?: "${moduleDir}/../../../containers/environment.yml" }
    container { task.ext.image ?: "karyoflow:${workflow.manifest.version}" }

    input:
    val meta

    when:
    task.ext.when == null || task.ext.when

    script:
    'exit 1'

    stub:
    'exit 1'
}
