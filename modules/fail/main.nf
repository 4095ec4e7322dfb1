// Fails for a sample that did not finish. The failure is ignored, so that the rest of the run completes, and
// `workflow.failOnIgnore` then sets the exit status.
process FAIL {
    tag "${name}"
    label 'process_single'
    label 'error_ignore'

    input:
    val name

    script:
    'exit 1'

    stub:
    'exit 1'
}
