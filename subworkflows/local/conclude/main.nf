include { FAIL } from '../../../modules/local/fail'
include { REPORT } from '../../../modules/local/report'
include { dropReplaced ; outputFolder ; versionsName } from '../utils/outdir'
include { reaches } from '../utils/schema'
include { settingsOf } from '../utils/settings'

// Sample name to message, for every sample that did not finish.
def explain(plan, finished, messages) {
    def unexplained = 'A task crashed or exceeded its resources. pipeline_info/trace.txt gives its work folder.'
    def failed = plan.samples.collect { sample -> sample.name } - finished
    return failed.collectEntries { name ->
        def own = messages.findAll { message -> message.name == name }.collect { message -> message.text }
        [name, own.sort().join('\n') ?: unexplained]
    }
}

// The summary of a sample that failed would describe only the steps before its failure, so its reason is shown.
def printSummary(plan, summaries, failed) {
    plan.samples.each { sample ->
        if (failed.containsKey(sample.name)) {
            log.warn("Sample ${sample.name} failed: ${failed[sample.name]}")
        }
        else if (summaries.containsKey(sample.name)) {
            log.info(summaries[sample.name])
        }
    }
}

// Every task of a process reports the same versions, so one text is kept of each.
def writeVersions(texts) {
    def target = outputFolder().resolve(versionsName())
    target.parent.mkdirs()
    target.text = texts.toSet().sort().join() + "Workflow:\n    nextflow: \"${nextflow.version}\"\n"
}

// A run that was broken off may have left a file half copied, so it replaces no earlier output.
def finish(plan, summaries, failed, versions) {
    if (!workflow.errorReport) {
        writeVersions(versions)
        dropReplaced()
        printSummary(plan, summaries, failed)
    }
}

// Files are published in the background, and only a handler is sure to come after the last.
def finishLater(plan, summaries, failed, versions) {
    workflow.onComplete { finish(plan, summaries, failed, versions) }
}

// The report, the record of versions, the summary and the exit status.
workflow CONCLUDE {
    take:
    plan
    setup
    results
    summaries
    finished
    failures
    versions

    main:
    messages = failures.map { meta, failure -> [name: meta.name, text: failure.getText('UTF-8')] }
    failed = plan
        .combine(finished.toList().map { names -> [names] })
        .combine(messages.toList().map { all -> [all] })
        .map { planned, names, all -> explain(planned, names, all) }

    REPORT(
        results.toSortedList { left, right -> left[0].id <=> right[0].id }.map { sorted -> sorted.collect { _meta, result -> result } },
        failed.filter { _failed -> reaches('report') },
        setup.map { run -> settingsOf('report', run) },
    )
    FAIL(plan.combine(failed).flatMap { planned, all -> planned.samples.findAll { sample -> all.containsKey(sample.name) }*.subMap('id') })

    lines = summaries.map { meta, summary -> [meta.name, summary.getText('UTF-8').trim()] }.toList().map { all -> all.collectEntries() }
    texts = versions.mix(REPORT.out.versions).map { path -> path.text }.toList().map { all -> [all] }
    plan
        .combine(lines)
        .combine(failed)
        .combine(texts)
        .subscribe { planned, summarised, reasons, software -> finishLater(planned, summarised, reasons, software) }
}
