include { flags ; quote ; writeLines } from '../../subworkflows/commands'

def planCommand(input, missing, arguments) {
    return """
    ${writeLines(input.listing, 'listing.txt')}
    ${writeLines(missing, 'missing.txt')}
    karyoflow_task.py plan ${quote("input/${input.name}")} --origin ${quote(input.origin)} --out plan.json \\
        ${input.folder ? '--listing listing.txt' : ''} ${missing ? '--absent missing.txt' : ''} ${arguments}
    karyoflow_task.py versions > versions.yml
    """
}

process PLAN {
    label 'process_single'

    input:
    tuple val(input), path(staged, stageAs: 'input/*')
    val missing
    tuple val(settings), path(option_files, stageAs: 'options/?/*', arity: '0..*')

    output:
    path 'plan.json', emit: plan
    path 'versions.yml', emit: versions

    script:
    planCommand(input, missing, "${flags(settings, option_files)} ${task.ext.args ?: ''}")

    stub:
    // The plan shapes the rest of the workflow, so a stub run needs the real one.
    planCommand(input, missing, flags(settings, option_files))
}
