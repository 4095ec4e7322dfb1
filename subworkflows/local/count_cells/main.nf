include { BINS } from '../../../modules/local/bins'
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

    batches = plan
        .flatMap { planned -> reaches('count') ? planned.batches : [] }
        .map { batch ->
            def indexes = locateAll(batch.indexes).findAll { index -> index.exists() }
            [[id: batch.id, name: batch.sample], batch, locateAll(batch.files), indexes]
        }
    COUNT(batches, bins, setup.map { run -> settingsOf('count', run) })

    // A sample goes on as soon as all its batches are counted, and never with only some of them.
    samples = plan.flatMap { planned -> planned.samples }
    counted = COUNT.out.counts
        .map { meta, counts -> [meta.name, counts] }
        .combine(samples.map { sample -> [sample.name, sample] }, by: 0)
        .map { _name, counts, sample -> [groupKey(sample, sample.batches.size()), counts] }
        .groupTuple()
        .map { key, counts -> [key.getGroupTarget(), counts.sort { path -> path.name }] }
        .mix(samples.filter { sample -> !sample.batches }.map { sample -> [sample, []] })

    inputs = counted
        .filter { _entry -> reaches('assemble') }
        .combine(bins.map { made -> [made] })
        .combine(setup)
        .multiMap { sample, counts, made, run ->
            def sources = locateAll(sample.files)
            def bytes = (counts + sources).sum { path -> path.size() }
            // The bins of counted reads already hold what the genome and the tracks have to give.
            def needed = run.options.findAll { name, value -> !(counts && value instanceof Path && name in readBy('bins')) }
            sample: [[id: sample.id, name: sample.name, bytes: bytes], sample, sources, counts ? made : [], counts]
            settings: settingsOf('assemble', run + [options: needed])
        }
    ASSEMBLE(inputs.sample, inputs.settings)

    emit:
    assembled = ASSEMBLE.out.part.map { meta, part, shape ->
        def entries = shape.text.tokenize().inject(1L) { product, side -> product * side.toLong() }
        [[id: meta.id, name: meta.name, entries: entries], [part]]
    }
    finished = (reaches('count') ? counted.map { sample, _counts -> sample } : samples)
        .filter { _sample -> !reaches('assemble') }
        .map { sample -> sample.name }
    failures = COUNT.out.failure.mix(ASSEMBLE.out.failure)
    versions = BINS.out.versions.mix(COUNT.out.versions, ASSEMBLE.out.versions)
}
