// Users name their files, so a path is quoted for the shell.
def quote(text) {
    return "'" + text.toString().replace("'", "'\\''") + "'"
}

def planCommand(source, found, copies) {
    def arguments = [
        source.folder ? '--listing listing.txt' : [],
        found.missing ? '--absent missing.txt' : [],
        [found.copied, copies].transpose().collect { origin, copy -> "--copy ${quote(origin)} ${quote(copy)}" },
    ]
    return """
    printf '%s\\n' ${source.listing.collect { line -> quote(line) }.join(' ')} > listing.txt
    printf '%s\\n' ${found.missing.collect { line -> quote(line) }.join(' ')} > missing.txt
    karyoflow_task.py plan ${quote("input/${source.name}")} --origin ${quote(source.origin)} \\
        --out plan.json ${arguments.flatten().join(' ')}
    """.trim()
}

process PLAN {
    label 'process_single'

    conda { task.ext.environment ?: "${moduleDir}/../../../containers/environment.yml" }
    container { task.ext.image ?: "karyoflow:${workflow.manifest.version}" }

    input:
    tuple val(source), path(staged, stageAs: 'input/*')
    tuple val(found), path(copies, stageAs: 'copies/?/*', arity: '0..*')
    tuple val(settings), path(option_files, stageAs: 'options/?/*', arity: '0..*')

    output:
    path 'plan.json', emit: plan
    path 'versions.yml', emit: versions

    when:
    task.ext.when == null || task.ext.when

    script:
    def args = task.ext.args ?: ''
    """
    ${planCommand(source, found, copies)} ${settings.arguments} ${args}
    karyoflow_task.py versions --process ${task.process} > versions.yml
    """

    stub:
    // The plan shapes the rest of the workflow, so a stub run needs the real one.
    def args = task.ext.args ?: ''
    """
    ${planCommand(source, found, copies)} ${settings.arguments} ${args}
    karyoflow_task.py versions --process ${task.process} > versions.yml
    """
}
