// The output folder. Nothing in it is lost, and no file of an earlier run passes for one of this run.
// Outputs are named by their path within the folder. The names are those of bin/karyoflow/store/outputs.py.

include { children ; filesIn ; identity ; locate ; plannedFiles } from './files'
include { reaches ; readBy ; schema } from './schema'

def outputFolder() {
    return file(params.outdir.toString(), glob: false)
}

def versionsName() {
    return "${schema().outputs.pipeline_info}/versions.yml".toString()
}

// A link whose target is gone also takes up its path.
def isTaken(path) {
    return path.exists() || (path.scheme == 'file' && path.isLink())
}

def namesIn(folder) {
    return folder.isDirectory() ? children(folder).collect { path -> path.name } : []
}

def sampleOutputs(sample, kinds) {
    return kinds.collect { kind -> "${sample}/${sample}.${kind}".toString() }
}

// The report, those of its sections that `folder` holds, and the tables of a cohort that they show to be ours.
def reportOutputs(folder) {
    def names = schema().outputs
    def patterns = names.section_files.collect { glob -> glob.replace('.', '[.]').replace('*', '.*') }
    def sections = namesIn(folder.resolve(names.sections)).findAll { name -> patterns.any { pattern -> name ==~ pattern } }
    return [names.report] + (names.cohort_section in sections ? names.cohort_files : []) + sections.collect { name -> "${names.sections}/${name}".toString() }
}

// What karyoflow wrote in `folder`. The files that show the others to be ours come last.
def earlierOutputs(folder) {
    def names = schema().outputs
    def samples = namesIn(folder).findAll { sample -> sampleOutputs(sample, names.sample_marks).every { name -> folder.resolve(name).isFile() } }
    def reportMark = "${names.sections}/${names.first_section}".toString()
    def versions = folder.resolve(versionsName())
    def bins = folder.resolve(names.bins)
    def candidates = [
        samples.collect { sample -> sampleOutputs(sample, names.sample_files - names.sample_marks + names.sample_marks) },
        folder.resolve(reportMark).isFile() ? reportOutputs(folder) - reportMark + reportMark : [],
        versions.isFile() && versions.text.contains('karyoflow: ') ? versionsName() : [],
        // An .npz holds the names of its arrays as plain text.
        bins.isFile() && bins.getText('ISO-8859-1').contains('mappability.npy') ? names.bins : [],
    ]
    return candidates.flatten().findAll { name -> folder.resolve(name).isFile() }
}

// What this run may write. A sample claims all its names, since a later run would take any of them for ours.
def plannedOutputs(plan, folder) {
    def names = schema().outputs
    def planned = [
        plan.header ? names.bins : [],
        reaches('assemble') ? plan.samples.collect { sample -> sampleOutputs(sample.name, names.sample_files) } : [],
        reaches('report') ? (reportOutputs(folder) + names.cohort_files).unique() : [],
        versionsName(),
    ]
    return planned.flatten()
}

// Whether --bins names the output folder's own bins, and no track changes them. They then stay where they are.
def keepsBins(options) {
    def bins = outputFolder().resolve(schema().outputs.bins)
    def tracks = options.subMap(readBy('bins') - ['bins', 'genes']).values().findAll { value -> value instanceof Path }
    return options.bins != null && bins.exists() && identity(options.bins) == identity(bins) && !tracks
}

// Each run keeps what it finds in a folder superseded/TIME, as `karyoflow run` does. These are the ones that
// hold no edited files, and from which replaced outputs may be removed.
def shelvesOf(folder) {
    def superseded = folder.resolve(schema().outputs.superseded)
    return namesIn(superseded).findAll { name -> name ==~ /\d{4}-[\d_-]+/ }.collect { name -> superseded.resolve(name) }
}

def newShelf(folder, suffix) {
    def time = workflow.start.format(java.time.format.DateTimeFormatter.ofPattern('yyyy-MM-dd_HH-mm-ss'))
    def superseded = folder.resolve(schema().outputs.superseded)
    def number = 1 + namesIn(superseded).count { name -> name.startsWith(time) }
    return superseded.resolve("${time}_${number}${suffix}".toString())
}

def endangeredInputs(plan, options, outputs) {
    def byIdentity = outputs.findAll { path -> path.exists() }.collectEntries { path -> [identity(path), path] }
    def inputs = options.values().collectMany { value -> filesIn(value) } + plannedFiles(plan).collect { origin -> locate(origin) }
    return byIdentity ? inputs.findResults { input -> byIdentity[identity(input)] }.unique() : []
}

def keptOutputs(options) {
    return keepsBins(options) ? [schema().outputs.bins] : []
}

// A message for each input, and each file of someone else's, that this run would move or replace.
def outputProblems(plan, options) {
    def folder = outputFolder()
    def earlier = earlierOutputs(folder) - keptOutputs(options)
    def planned = plannedOutputs(plan, folder) - keptOutputs(options)
    def shelved = shelvesOf(folder).collectMany { shelf -> planned.collect { name -> shelf.resolve(name) } }
    def inputs = endangeredInputs(plan, options, (earlier + planned).collect { name -> folder.resolve(name) } + shelved)

    def taken = (planned - earlier).collect { name -> folder.resolve(name) }.findAll { path -> isTaken(path) }
    def folders = (planned + (earlier ? ["${schema().outputs.superseded}/TIME"] : [])).collect { name -> folder.resolve(name.toString()).parent }
    def foreign = taken + folders.unique().findAll { path -> isTaken(path) && !path.isDirectory() } - inputs
    return [
        inputs.collect { path ->
            def remedy = options.curated && identity(options.curated) == identity(path) ? 'Copy it to another name, such as curated.tsv, and give that.' : 'Give another --outdir.'
            "${path.toUriString()} is an input, and an output would take its place. ${remedy}"
        },
        foreign.collect { path -> "${path.toUriString()} is not a whole output of karyoflow, and would be overwritten. Move it, or give another --outdir." },
    ].flatten()
}

// Move the earlier outputs out of the way. A run writes its versions last, so a newer file has been edited since.
def setAside(options) {
    def folder = outputFolder()
    def earlier = earlierOutputs(folder) - keptOutputs(options)
    def ended = versionsName() in earlier ? folder.resolve(versionsName()).lastModified() : Long.MAX_VALUE
    def edited = earlier.findAll { name -> folder.resolve(name).lastModified() > ended }
    ['-edited': edited, '': earlier - edited].each { suffix, names ->
        def shelf = newShelf(folder, suffix)
        names.each { name ->
            shelf.resolve(name).parent.mkdirs()
            java.nio.file.Files.move(folder.resolve(name), shelf.resolve(name))
            removeIfEmpty(folder.resolve(name).parent, folder)
        }
    }
    if (earlier) {
        log.info("Earlier outputs are kept in ${folder.resolve(schema().outputs.superseded).toUriString()} until this run replaces them.")
    }
}

// Remove `path`, and the folders above it within `folder`, as far as they are empty. A bucket's folders are left.
def removeIfEmpty(path, folder) {
    if (path != folder && path.scheme == 'file' && path.isDirectory() && !path.isLink() && !children(path)) {
        path.delete()
        removeIfEmpty(path.parent, folder)
    }
}

// Delete an earlier report once there is a new one, and a sample's files once all have successors. So a sample
// that now stops early, or fails, keeps its earlier result whole.
def dropReplaced() {
    def folder = outputFolder()
    def names = schema().outputs
    def current = earlierOutputs(folder)
    shelvesOf(folder).each { shelf ->
        namesIn(shelf).each { entry ->
            def held = shelf.resolve(entry).isDirectory() ? namesIn(shelf.resolve(entry)).collect { name -> entry + '/' + name } : [entry]
            if (current.containsAll(entry == names.sections ? [names.report] : held)) {
                held.each { name ->
                    shelf.resolve(name).delete()
                    removeIfEmpty(shelf.resolve(name).parent, folder)
                }
            }
        }
    }
    def superseded = folder.resolve(names.superseded)
    def left = namesIn(superseded)
        .collect { name -> superseded.resolve(name) }
        .collectMany { shelf -> namesIn(shelf).findAll { entry -> shelf.resolve(entry).isFile() || namesIn(shelf.resolve(entry)) } }
    if (left) {
        log.warn("Earlier outputs that this run did not replace are in ${superseded.toUriString()}: ${left.unique().sort().join(', ')}")
    }
}
