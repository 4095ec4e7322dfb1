include { SIMULATE } from '../modules/simulate'
include { PLAN ; PLAN as NAME_MISSING_FILES } from '../modules/plan'
include { locate } from './commands'
include { codeDigest ; givenParameters ; settingsOf } from './parameters'

// What PLAN needs to know of the input. Folders and alignments are described to it rather than staged.
def describe(input) {
    def listing = (input.isDirectory() ? files(input.resolve('**')) : [])
        .findAll { path -> input.startsWith(workDir) || !path.startsWith(workDir) }
        .collect { path -> input.relativize(path).toString() }
    def staged = input.isDirectory() || input.name ==~ /(?i).*\.(bam|cram)/ ? [] : [input]
    return [[name: input.name, origin: input.toUriString(), folder: input.isDirectory(), listing: listing.sort()], staged]
}

def missingFiles(plan) {
    return (plan.batches + plan.samples).collectMany { entry -> entry.files }.unique().findAll { origin -> !locate(origin).exists() }
}

// From the parameters to a plan of samples and batches whose files all exist.
workflow PREPARE {
    main:
    parameters = givenParameters()
    given = channel.value(parameters)
    if (params.simulate) {
        SIMULATE(params.simulate, codeDigest())
        given = SIMULATE.out.folder.map { folder ->
            def simulated = [input: 'samplesheet.csv', fasta: 'genome.fa', genes: 'genes.bed']
            simulated.collectEntries { name, path -> [name, folder.resolve(path)] }.findAll { _name, path -> path.exists() } + parameters
        }
    }

    input = given.map { options -> describe(options.input) }
    settings = given.map { options -> settingsOf('plan', options) }
    PLAN(input, [], settings)
    checked = PLAN.out.plan
        .map { path -> new groovy.json.JsonSlurperClassic().parseText(path.getText('UTF-8')) }
        .map { plan -> [plan: plan, missing: missingFiles(plan)] }
    NAME_MISSING_FILES(input, checked.filter { found -> found.missing }.map { found -> found.missing }, settings)

    emit:
    plan = checked.filter { found -> !found.missing }.map { found -> found.plan }
    given
    versions = PLAN.out.versions
}
