#!/usr/bin/env nextflow

// karyoflow: tumour clones and copy number from single-cell DNA sequencing.
// This only schedules. The science, the defaults and the checks of the data are in bin/karyoflow.

include { PREPARE } from './subworkflows/local/prepare'
include { COUNT_CELLS } from './subworkflows/local/count_cells'
include { CALL_CLONES } from './subworkflows/local/call_clones'
include { CONCLUDE } from './subworkflows/local/conclude'
include { checkParameters ; helpText } from './subworkflows/local/utils/parameters'
include { writeCondaEnvironment } from './subworkflows/local/utils/software'

workflow {
    if (params.help) {
        log.info(helpText())
        return
    }
    checkParameters()
    writeCondaEnvironment()

    PREPARE()
    COUNT_CELLS(PREPARE.out.plan, PREPARE.out.setup)
    CALL_CLONES(COUNT_CELLS.out.assembled, PREPARE.out.setup)
    CONCLUDE(
        PREPARE.out.plan,
        PREPARE.out.setup,
        CALL_CLONES.out.results,
        CALL_CLONES.out.summaries,
        COUNT_CELLS.out.finished.mix(CALL_CLONES.out.finished),
        COUNT_CELLS.out.failures.mix(CALL_CLONES.out.failures),
        PREPARE.out.versions.mix(COUNT_CELLS.out.versions, CALL_CLONES.out.versions),
    )
}
