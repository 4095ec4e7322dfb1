// Users name their files, so a path is quoted for the shell.
def quote(text) {
    return "'" + text.toString().replace("'", "'\\''") + "'"
}

process COUNT {
    tag "${meta.id}"
    label 'process_batch'
    label 'error_ignore'

    conda { task.ext.environment ?: "${moduleDir}/../../../containers/environment.yml" }
    container { task.ext.image ?: "karyoflow:${workflow.manifest.version}" }

    input:
    tuple val(meta), val(batch), path(alignments, stageAs: 'alignments/?/*', arity: '1..*'), path(indexes, stageAs: 'indexes/?/*', arity: '0..*'), path(sites), path(reference, stageAs: 'reference/*', arity: '0..*')
    path bins
    tuple val(settings), path(option_files, stageAs: 'options/?/*', arity: '0..*')

    output:
    tuple val(meta), path("${meta.id}.npz"), emit: counts, optional: true
    tuple val(meta), path('failure.txt'), emit: failure, optional: true
    path 'versions.yml', emit: versions

    when:
    task.ext.when == null || task.ext.when

    script:
    def args = task.ext.args ?: ''
    def staged = alignments.collect { path -> "--staged ${quote(path)}" }.join(' ')
    def indexed = indexes.collect { path -> "--index ${quote(path)}" }.join(' ')
    def alleles = [sites ? "--sites ${sites}" : '', reference ? "--fasta ${quote(reference.first())}" : ''].join(' ')
    """
    cat <<'END_PLAN' > plan.json
    ${groovy.json.JsonOutput.toJson([batches: [batch]])}
    END_PLAN
    karyoflow_task.py --failure-to failure.txt count plan.json ${meta.id} ${bins} --out ${meta.id}.npz \\
        ${staged} ${indexed} ${alleles} \\
        --threads ${task.cpus} ${settings.arguments} ${args}
    karyoflow_task.py versions --process ${task.process} > versions.yml
    """

    stub:
    """
    touch ${meta.id}.npz
    karyoflow_task.py versions --process ${task.process} > versions.yml
    """
}
