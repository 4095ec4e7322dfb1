// Users name their files, so a path is quoted for the shell.
def quote(text) {
    return "'" + text.toString().replace("'", "'\\''") + "'"
}

process ASSEMBLE {
    tag "${meta.id}"
    label 'process_sample'
    label 'error_ignore'

    conda { task.ext.environment ?: "${moduleDir}/../../../containers/environment.yml" }
    container { task.ext.image ?: "karyoflow:${workflow.manifest.version}" }

    input:
    tuple val(meta), val(sample), path(sources, stageAs: 'sources/?/*', arity: '0..*'), path(bins), path(counts), path(sites), val(allele_origins), path(allele_files, stageAs: 'alleles/?/*', arity: '0..*')
    tuple val(settings), path(option_files, stageAs: 'options/?/*', arity: '0..*')

    output:
    tuple val(meta), path('assemble.h5'), path('shape.txt'), emit: part, optional: true
    tuple val(meta), path('failure.txt'), emit: failure, optional: true
    path 'versions.yml', emit: versions

    when:
    task.ext.when == null || task.ext.when

    script:
    def args = task.ext.args ?: ''
    def staged = sources.collect { path -> "--staged ${quote(path)}" }.join(' ')
    def copies = [allele_origins, allele_files].transpose().collect { origin, copy -> "--copy ${quote(origin)} ${quote(copy)}" }.join(' ')
    def alleles = sites ? "--sites ${sites}" : copies
    """
    cat <<'END_PLAN' > plan.json
    ${groovy.json.JsonOutput.toJson([samples: [sample]])}
    END_PLAN
    karyoflow_task.py --failure-to failure.txt assemble plan.json ${meta.id} ${bins} ${counts} \\
        ${staged} ${alleles} --out assemble.h5 --shape-to shape.txt \\
        --threads ${task.cpus} ${settings.arguments} ${args}
    karyoflow_task.py versions --process ${task.process} > versions.yml
    """

    stub:
    """
    touch assemble.h5
    echo 100 1000 0 0 > shape.txt
    karyoflow_task.py versions --process ${task.process} > versions.yml
    """
}
