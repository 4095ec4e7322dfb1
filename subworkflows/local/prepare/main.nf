include { SIMULATE } from '../../../modules/local/simulate'
include { PLAN ; PLAN as CHECK_FILES } from '../../../modules/local/plan'
include { alleleFolders ; filesListedTwice ; filesUnder ; locate ; plannedFiles ; stagingProblems } from '../utils/files'
include { outputProblems ; setAside } from '../utils/outdir'
include { givenOptions } from '../utils/parameters'
include { digestOf ; settingsOf } from '../utils/settings'

// What PLAN needs to know of the input. Folders and alignments are described to it rather than staged.
def describe(input) {
    def listing = (input.isDirectory() ? filesUnder(input, []) : []).collect { path -> input.relativize(path).toString() }
    def staged = input.isDirectory() || input.name ==~ /(?i).*\.(bam|cram)/ ? [] : [input]
    return [[name: input.name, origin: input.toUriString(), folder: input.isDirectory(), listing: listing.sort()], staged]
}

// AWS and Azure copy a task's whole files to it, so each task that reads a barcoded BAM costs a download.
def tasksDownload() {
    return (workDir.scheme in ['s3', 'az'] || 'awsbatch' in workflow.profile.tokenize(',')) && !workflow.fusion.enabled
}

// The lists of barcodes and, where that costs no download, the alignments that they are to match.
def filesToTry(plan, options) {
    def samples = plan.samples.collectEntries { sample -> [sample.name, sample] }
    def libraries = plan.batches.findAll { batch -> batch.region }.collectMany { batch ->
        def place = samples[batch.sample].sources[batch.first_source].file
        def list = place == null ? [] : [samples[batch.sample].files[place]]
        (list || options.barcodes) && !tasksDownload() ? list + batch.files : list
    }
    return libraries.unique()
}

def readPlan(path) {
    return new groovy.json.JsonSlurperClassic().parseText(path.getText('UTF-8'))
}

// What PLAN could not see of the files that the input names.
def lookAtFiles(plan, options) {
    def missing = plannedFiles(plan).findAll { origin -> !locate(origin).exists() || locate(origin).isDirectory() }
    missing += alleleFolders(plan).findAll { origin -> !locate(origin).exists() }
    def isStageable = !missing && !stagingProblems(plannedFiles(plan))
    return [missing: missing, copied: isStageable ? filesToTry(plan, options) : []]
}

// From the parameters to a plan whose files all exist, and an output folder that is ready for it.
workflow PREPARE {
    main:
    parameters = (tasksDownload() ? [regions: '1'] : [:]) + givenOptions()
    given = channel.value(parameters)
    simulator_versions = channel.empty()
    if (params.simulate) {
        SIMULATE(params.simulate, digestOf('simulate/**'))
        simulator_versions = SIMULATE.out.versions
        given = SIMULATE.out.folder.map { folder ->
            def simulated = [input: 'samplesheet.csv', fasta: 'genome.fa', genes: 'genes.bed', snps: 'snps.vcf.gz']
            simulated.collectEntries { name, path -> [name, folder.resolve(path)] }.findAll { _name, path -> path.exists() } + parameters
        }
    }

    // Within an operator, Nextflow hides the message of an `error` that a function raises. So the user's folder is
    // listed outside one, and the later checks return their messages.
    source = params.simulate ? given.map { options -> describe(options.input) } : channel.value(describe(parameters.input))
    settings = given.map { options -> settingsOf('plan', [options: options, code: [plan: digestOf('**')]]) }
    PLAN(source, channel.value([[missing: [], copied: []], []]), settings)

    // A second pass names the rows of missing files, and tries the lists of barcodes before anything is counted.
    passes = PLAN.out.plan
        .combine(given)
        .map { path, options -> [path, lookAtFiles(readPlan(path), options)] }
        .branch { _path, found ->
            second: found.missing || found.copied
            last: true
        }
    CHECK_FILES(source, passes.second.map { _path, found -> [found, found.copied.collect { origin -> locate(origin) }] }, settings)

    accepted = passes.last
        .map { path, _found -> path }
        .mix(CHECK_FILES.out.plan)
        .combine(given)
        .map { path, options ->
            def planned = readPlan(path)
            def problems = stagingProblems(plannedFiles(planned) + alleleFolders(planned)) + filesListedTwice(planned) + outputProblems(planned, options)
            if (problems) {
                error(problems.join('\n'))
            }
            setAside(options)
            [plan: planned, options: options]
        }
        .first()

    emit:
    plan = accepted.map { run -> run.plan }
    setup = accepted.map { run -> [options: run.options, code: run.plan.code, curation: run.plan.curation ?: [:]] }
    versions = PLAN.out.versions.mix(CHECK_FILES.out.versions, simulator_versions)
}
