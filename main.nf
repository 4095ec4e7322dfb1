#!/usr/bin/env nextflow

// karyoflow: tumour clones and copy number from single-cell DNA sequencing.
// This only schedules. The science, the defaults and the checks of the data are in bin/karyoflow.

include { PREPARE } from './subworkflows/prepare'
include { COUNT_CELLS } from './subworkflows/count_cells'
include { CALL_CLONES } from './subworkflows/call_clones'
include { CONCLUDE } from './subworkflows/conclude'
include { checkParameters ; helpText } from './subworkflows/parameters'

workflow {
    if (params.help) {
        log.info(helpText())
        return
    }
    checkParameters()

    PREPARE()
    given = PREPARE.out.given
    COUNT_CELLS(PREPARE.out.plan, given)
    CALL_CLONES(COUNT_CELLS.out.assembled, given)
    CONCLUDE(
        PREPARE.out.plan,
        CALL_CLONES.out.results,
        COUNT_CELLS.out.finished.mix(CALL_CLONES.out.finished),
        COUNT_CELLS.out.failures.mix(CALL_CLONES.out.failures),
        PREPARE.out.versions.mix(COUNT_CELLS.out.versions, CALL_CLONES.out.versions),
        given,
    )
}
