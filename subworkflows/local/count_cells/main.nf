include { BINS } from '../../../modules/local/bins'
include { SNPS } from '../../../modules/local/snps'
include { COUNT } from '../../../modules/local/count'
include { ASSEMBLE } from '../../../modules/local/assemble'
include { locate } from '../utils/files'
include { keepsBins } from '../utils/outdir'
include { reaches ; readBy } from '../utils/schema'
include { settingsOf } from '../utils/settings'

def locateAll(origins) {
    return origins.collect { origin -> locate(origin) }
}

// The file whose header defines the bins, and one of another sample in case it is damaged.
def headerFiles(plan) {
    def owner = plan.batches.find { batch -> plan.header in batch.files }.sample
    def other = plan.batches.find { batch -> batch.sample != owner }
    return [locate(plan.header), locateAll(other ? other.files.take(1) : [])]
}

// A copy named for its content, so that bins that are made again and come out equal do not repeat the counting.
def byContent(bins) {
    def copy = workDir.resolve("bins/${bins.bytes.sha256()}.npz")
    if (!copy.exists() || copy.size() != bins.size()) {
        copy.parent.mkdirs()
        bins.copyTo(copy)
    }
    return copy
}

// The VCF at whose sites a sample's reads are counted, if there is one.
def vcfOf(sample, options) {
    return !sample.batches ? null : sample.snps ? locate(sample.snps) : options.snps
}

// What ASSEMBLE's memory grows with, as far as the sizes of its files tell. A count takes 2 bytes in memory and in a
// plain table, at least 1 in a counting task's file, and about 0.5 when compressed. With sites, about two thirds of a
// counting task's file are allele counts, of 6 bytes each. cellsnp-lite's files take 20 bytes for one, or 4 when gzipped.
def estimatedSize(counts, sources, sites, alleleFiles) {
    def counted = counts.sum(0L) { path -> path.size() }
    def ofAlleles = sites ? counted - counted.intdiv(3) : 0L
    return [
        bytes: 2 * (counted - ofAlleles) + sources.sum(0L) { path -> path.size() * (path.name ==~ /(?i).*\.(csv|tsv|txt)/ ? 1 : 4) },
        alleles: ofAlleles.intdiv(6) + alleleFiles.sum(0L) { path -> path.size().intdiv(path.name.endsWith('.gz') ? 4 : 20) },
    ]
}

// What the later steps' memory grows with, as ASSEMBLE found it.
def measuredSize(shape) {
    def numbers = shape.text.tokenize().collect { text -> text.toLong() }
    def size = [['cells', 'bins', 'alleles', 'sites'], numbers].transpose().collectEntries()
    return [entries: size.cells * size.bins, alleles: size.alleles, sites: size.sites]
}

// From the plan to each sample's matrix.
workflow COUNT_CELLS {
    take:
    plan
    setup

    main:
    BINS(
        plan.filter { planned -> planned.header }.combine(setup).map { planned, run ->
            [[id: 'bins', publish: !keepsBins(run.options)]] + headerFiles(planned)
        },
        setup.map { run -> settingsOf('bins', run) },
    )
    bins = BINS.out.bins.map { _meta, made -> byContent(made) }.toList()

    samples = plan.flatMap { planned -> planned.samples }
    vcfs = samples
        .filter { _sample -> reaches('count') }
        .combine(setup)
        .map { sample, run -> [[id: sample.id, name: sample.name, entries: 0], vcfOf(sample, run.options)] }
        .branch { _meta, vcf ->
            given: vcf != null
            none: true
        }
    SNPS(vcfs.given, bins, setup.map { run -> settingsOf('snps', run) })
    sites = SNPS.out.sites.map { meta, made -> [meta.name, [made]] }.mix(vcfs.none.map { meta, _vcf -> [meta.name, []] })

    batches = plan
        .flatMap { planned -> planned.batches.collect { batch -> [batch.sample, batch] } }
        .combine(sites, by: 0)
        .combine(setup)
        .map { name, batch, placed, run ->
            def indexes = locateAll(batch.indexes).findAll { index -> index.exists() }
            def reference = batch.needs_reference ? [run.options.fasta] : []
            [[id: batch.id, name: name], batch, locateAll(batch.files), indexes, placed, reference]
        }
    COUNT(batches, bins, setup.map { run -> settingsOf('count', run) })

    // A sample goes on as soon as all its batches are counted, and never with only some of them.
    counted = COUNT.out.counts
        .map { meta, counts -> [meta.name, counts] }
        .combine(samples.map { sample -> [sample.name, sample] }, by: 0)
        .map { _name, counts, sample -> [groupKey(sample, sample.batches.size()), counts] }
        .groupTuple()
        .map { key, counts -> [key.getGroupTarget(), counts.sort { path -> path.name }] }
        .mix(samples.filter { sample -> !sample.batches }.map { sample -> [sample, []] })

    inputs = counted
        .filter { _entry -> reaches('assemble') }
        .map { sample, counts -> [sample.name, sample, counts] }
        .combine(sites, by: 0)
        .combine(bins.map { made -> [made] })
        .combine(setup)
        .multiMap { _name, sample, counts, placed, made, run ->
            def sources = locateAll(sample.files)
            def found = (sample.allele_files ?: []).findAll { origin -> locate(origin).exists() }
            def meta = [id: sample.id, name: sample.name] + estimatedSize(counts, sources, placed, locateAll(found))
            // The bins and sites of counted reads already hold what the genome, the tracks and the VCF have to give.
            def needed = run.options.findAll { name, value -> !(counts && value instanceof Path && name in readBy('bins') + ['snps']) }
            sample: [meta, sample, sources, counts ? made : [], counts, placed, found, locateAll(found)]
            settings: settingsOf('assemble', run + [options: needed])
        }
    ASSEMBLE(inputs.sample, inputs.settings)

    emit:
    assembled = ASSEMBLE.out.part.map { meta, part, shape -> [meta.subMap('id', 'name') + measuredSize(shape), [part]] }
    finished = (reaches('count') ? counted.map { sample, _counts -> sample } : samples)
        .filter { _sample -> !reaches('assemble') }
        .map { sample -> sample.name }
    failures = SNPS.out.failure.mix(COUNT.out.failure, ASSEMBLE.out.failure)
    versions = BINS.out.versions.mix(SNPS.out.versions, COUNT.out.versions, ASSEMBLE.out.versions)
}
