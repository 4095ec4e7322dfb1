// Users name their files, so a path is quoted for the shell.
def quote(text) {
    return "'" + text.toString().replace("'", "'\\''") + "'"
}

process BINS {
    label 'process_run'

    conda { task.ext.environment ?: "${moduleDir}/../../../containers/environment.yml" }
    container { task.ext.image ?: "karyoflow:${workflow.manifest.version}" }

    input:
    tuple val(meta), path(alignments, stageAs: 'alignments/*'), path(spare, stageAs: 'spare/*', arity: '0..*')
    tuple val(settings), path(option_files, stageAs: 'options/?/*', arity: '0..*')

    output:
    tuple val(meta), path('bins.npz'), emit: bins
    path 'versions.yml', emit: versions

    when:
    task.ext.when == null || task.ext.when

    script:
    def args = task.ext.args ?: ''
    def fallback = spare ? "--spare ${quote(spare.first())}" : ''
    """
    karyoflow_task.py bins ${quote(alignments)} ${fallback} --out bins.npz \\
        --threads ${task.cpus} ${settings.arguments} ${args}
    karyoflow_task.py versions --process ${task.process} > versions.yml
    """

    stub:
    // The workflow knows its own bins by the name of this array, and changed bins by their content.
    """
    echo mappability.npy ${settings.code} ${settings.arguments} > bins.npz
    karyoflow_task.py versions --process ${task.process} > versions.yml
    """
}
