process CALL {
    tag "${meta.id}"
    label 'process_sample'
    label 'error_ignore'

    conda { task.ext.environment ?: "${moduleDir}/../../../containers/environment.yml" }
    container { task.ext.image ?: "karyoflow:${workflow.manifest.version}" }

    input:
    tuple val(meta), path(parts), val(curation)
    tuple val(settings), path(option_files, stageAs: 'options/?/*', arity: '0..*')

    output:
    tuple val(meta), path('call.h5'), emit: part, optional: true
    tuple val(meta), path('failure.txt'), emit: failure, optional: true
    path 'versions.yml', emit: versions

    when:
    task.ext.when == null || task.ext.when

    script:
    def args = task.ext.args ?: ''
    """
    cat <<'END_CURATION' > curation.json
    ${groovy.json.JsonOutput.toJson(curation)}
    END_CURATION
    karyoflow_task.py --failure-to failure.txt call ${parts} --curated-rows curation.json --out call.h5 \\
        --threads ${task.cpus} ${settings.arguments} ${args}
    karyoflow_task.py versions --process ${task.process} > versions.yml
    """

    stub:
    """
    touch call.h5
    karyoflow_task.py versions --process ${task.process} > versions.yml
    """
}
