include { DENOISE } from '../modules/denoise'
include { CLUSTER } from '../modules/cluster'
include { CALL } from '../modules/call'
include { EXPORT } from '../modules/export'
include { reaches ; settingsOf } from './parameters'

def withPart(samples, added) {
    return samples.join(added).map { meta, parts, part -> [meta, parts + [part]] }
}

// From each sample's matrix to its result. Channels carry [meta, every part so far].
workflow CALL_CLONES {
    take:
    assembled
    given

    main:
    DENOISE(assembled.filter { _sample -> reaches('denoise') }, given.map { options -> settingsOf('denoise', options) })
    denoised = withPart(assembled, DENOISE.out.part)

    CLUSTER(denoised.filter { _sample -> reaches('cluster') }, given.map { options -> settingsOf('cluster', options) })
    clustered = withPart(denoised, CLUSTER.out.part)

    CALL(clustered.filter { _sample -> reaches('call') }, given.map { options -> settingsOf('call', options) })
    called = withPart(clustered, CALL.out.part)

    // A sample that fails on the way is exported as far as it got.
    wanted = 1 + ['denoise', 'cluster', 'call'].count { stage -> reaches(stage) }
    furthest = assembled
        .mix(denoised, clustered, called)
        .groupTuple(size: wanted, remainder: true)
        .map { meta, progress -> [meta, progress.max { parts -> parts.size() }] }
    EXPORT(furthest, given.map { options -> settingsOf('export', options) })

    emit:
    results = EXPORT.out.result
    finished = furthest
        .filter { _meta, parts -> parts.size() == wanted }
        .join(EXPORT.out.result)
        .map { meta, _parts, _result -> meta.name }
    failures = DENOISE.out.failure.mix(CLUSTER.out.failure, CALL.out.failure, EXPORT.out.failure)
    versions = DENOISE.out.versions.mix(CLUSTER.out.versions, CALL.out.versions, EXPORT.out.versions)
}
