include { FAIL } from '../modules/fail'
include { REPORT } from '../modules/report'
include { reaches ; settingsOf } from './parameters'

// Sample name to message, for every sample that did not finish.
def explain(plan, finished, messages) {
    def unexplained = 'A task crashed or exceeded its resources. pipeline_info/trace.txt gives its work folder.'
    def failed = plan.samples.collect { sample -> sample.name } - finished
    return failed.collectEntries { name ->
        def own = messages.findAll { message -> message.name == name }.collect { message -> message.text }
        [name, own.sort().join('\n') ?: unexplained]
    }
}

// The report, the record of versions, and the exit status.
workflow CONCLUDE {
    take:
    plan
    results
    finished
    failures
    versions
    given

    main:
    messages = failures.map { meta, failure -> [name: meta.name, text: failure.getText('UTF-8')] }
    failed = plan
        .combine(finished.toList().map { names -> [names] })
        .combine(messages.toList().map { all -> [all] })
        .map { planned, names, all -> explain(planned, names, all) }

    REPORT(
        results.toSortedList { left, right -> left[0].id <=> right[0].id }.map { sorted -> sorted.collect { _meta, result -> result } },
        failed.filter { _failed -> reaches('report') },
        given.map { options -> settingsOf('report', options) },
    )
    failed.subscribe { all -> all.each { name, message -> log.warn("Sample ${name} failed: ${message}") } }
    FAIL(failed.flatMap { all -> all.keySet().toList() })

    versions
        .mix(REPORT.out.versions)
        .flatMap { path -> path.readLines() }
        .unique()
        .mix(channel.of("nextflow: \"${nextflow.version}\"".toString()))
        .collectFile(name: 'versions.yml', newLine: true, sort: true, storeDir: "${params.outdir}/pipeline_info")
}
