include { DENOISE } from '../../../modules/local/denoise'
include { CLUSTER } from '../../../modules/local/cluster'
include { CALL } from '../../../modules/local/call'
include { EXPORT } from '../../../modules/local/export'
include { partsWanted ; reaches } from '../utils/schema'
include { settingsOf } from '../utils/settings'

def withPart(samples, added) {
    return samples.join(added).map { meta, parts, part -> [meta, parts + [part]] }
}

// From each sample's matrix to its result. Channels carry [meta, every part so far].
workflow CALL_CLONES {
    take:
    assembled
    setup

    main:
    DENOISE(assembled.filter { _sample -> reaches('denoise') }, setup.map { run -> settingsOf('denoise', run) })
    denoised = withPart(assembled, DENOISE.out.part)

    CLUSTER(denoised.filter { _sample -> reaches('cluster') }, setup.map { run -> settingsOf('cluster', run) })
    clustered = withPart(denoised, CLUSTER.out.part)

    // A task gets only its sample's rows of --curated, so -resume repeats only the samples whose rows changed.
    curated = clustered.combine(setup).map { meta, parts, run -> [meta, parts, run.curation[meta.id] ?: [:]] }
    CALL(curated.filter { _sample -> reaches('call') }, setup.map { run -> settingsOf('call', run) })
    called = withPart(clustered, CALL.out.part)

    // A sample that fails on the way is exported as far as it got.
    wanted = partsWanted()
    furthest = assembled
        .mix(denoised, clustered, called)
        .groupTuple(size: wanted, remainder: true)
        .map { meta, progress -> [meta, progress.max { parts -> parts.size() }] }
    EXPORT(furthest, setup.map { run -> settingsOf('export', run) })

    emit:
    results = EXPORT.out.result
    summaries = EXPORT.out.summary
    finished = furthest
        .filter { _meta, parts -> parts.size() == wanted }
        .join(EXPORT.out.result)
        .map { meta, _parts, _result -> meta.name }
    failures = DENOISE.out.failure.mix(CLUSTER.out.failure, CALL.out.failure, EXPORT.out.failure)
    versions = DENOISE.out.versions.mix(CLUSTER.out.versions, CALL.out.versions, EXPORT.out.versions)
}
