// The parameters of a run: their help, their names and their values.

include { locate ; stagingProblems } from './files'
include { allParameters ; analysisOptions } from './schema'
include { imageProblems } from './software'

def helpText() {
    def lines = allParameters()
        .findAll { _name, about -> !about.hidden }
        .collect { name, about -> "  --${name.padRight(17)}${about.description}${about.default != null ? " [${about.default}]" : ''}" }
    return (['nextflow run . -profile docker --input INPUT --outdir DIR --fasta genome.fa', ''] + lines).join('\n')
}

def plain(name) {
    return name.toLowerCase().replaceAll(/[-_]/, '')
}

// A name, and all that it becomes by losing one letter. Two names that differ by one slip share one of these.
def slips(name) {
    def letters = plain(name)
    return [letters] + (0..<letters.size()).collect { place -> letters.take(place) + letters.drop(place + 1) }
}

// The names on the command line and in a -params-file.
def namesOfThisLaunch() {
    def typed = workflow.commandLine.findAll(/ '?--([\w-]+)/) { _flag, name -> name }
    def listed = workflow.commandLine
        .findAll(/ -params-file (?:'([^']+)'|(\S+))/) { _flag, quoted, bare -> file(quoted ?: bare) }
        .collectMany { path -> new org.yaml.snakeyaml.Yaml().load(path.text)?.keySet() ?: [] }
    return (typed + listed).collect { name -> plain(name.toString()) }
}

// A site's configuration has parameters of its own, so a name that is not ours is not always a mistake.
def nameProblems() {
    def known = allParameters().keySet().toList()
    def launched = namesOfThisLaunch()
    def configuration = workflow.configFiles.collect { path -> path.text }.join('\n')
    def readBySite = configuration.findAll(/params\.(\w+)(?!\w|\s*=[^=])/) { _use, name -> name }
    def others = params.keySet().findAll { name -> !(name in known + readBySite) && !name.startsWith('config_profile_') }
    // Before 26.04, Nextflow lists --bin-size a second time, as binSize.
    def problems = others.toUnique { name -> plain(name) }.findResults { name ->
        // iGenomes' table `genomes` is no misspelling, and no option of ours is a table.
        def meant = params[name] instanceof Map ? null : known.find { ours -> slips(ours).intersect(slips(name)) }
        def similar = meant ?: known.closest(name).find()
        meant || plain(name) in launched ? "Unknown parameter --${name}.${similar ? " Did you mean --${similar}?" : ''} --help lists them all." : null
    }
    if (others && !problems) {
        log.info("The configuration sets parameters that karyoflow does not use: ${others.sort().join(', ')}.")
    }
    return problems.toList()
}

// A parameter's text. Before 26.04, Nextflow reads `--sample 007` as 7, so the command line is consulted.
def asTyped(name) {
    def isConverted = params[name] instanceof Number || params[name] instanceof Boolean
    def typed = workflow.commandLine.findAll(' --' + name + /[ =](-?[\d.]+|(?i:true|false))(?!\S)/) { _flag, text -> text }
    return isConverted && typed ? typed.last() : params[name].toString()
}

// The input and the options that the user set, as the schema describes them. Defaults are left to Python.
def setOptions() {
    def options = analysisOptions() + allParameters().subMap('input')
    return options.findAll { name, _about -> params.containsKey(name) && params[name] != null }
}

// An option that takes several files is a list, or a text with commas between its paths and patterns.
def entriesOf(name) {
    def texts = [params[name]].flatten().collect { text -> text.toString() }
    def entries = texts.collectMany { text -> text.contains(',') && !locate(text).isFile() ? text.split(',', -1).toList() : [text] }
    return entries.collect { entry -> entry.trim() }
}

def matchesOf(entry) {
    return entry =~ /[*?\[]/ ? files(entry).collect { path -> path.toUriString() }.sort() : [entry].grep()
}

def fileProblems(name, origin) {
    return stagingProblems([origin]) ?: locate(origin).exists() ? [] : ["--${name}: ${origin} does not exist."]
}

def listProblems(name) {
    // Nextflow would silently keep only the last of a repeated option, or the first file that the shell lists.
    def isRepeated = workflow.commandLine.findAll(' --' + name + '[ =]').size() > 1
    if (isRepeated || workflow.commandLine.find(' --' + name + /[ =](?:'[^']*'|[^'\s]\S*) (?:'[^']*|[^-\s]\S*)\.h5ad/)) {
        return ["Give --${name} once, with commas between its files or with a pattern in quotes."]
    }
    return entriesOf(name).collectMany { entry ->
        def origins = matchesOf(entry)
        origins ? origins.collectMany { origin -> fileProblems(name, origin) } : ["--${name}: no file matches '${entry}'. Correct it."]
    }
}

def valueProblems(name, format) {
    if (asTyped(name) =~ /\p{Cntrl}/) {
        return ["--${name} holds a control character, such as a line break. Remove it."]
    }
    return format == 'file-path-pattern' ? listProblems(name) : format ? fileProblems(name, asTyped(name)) : []
}

// A launch takes seconds, so it names all its problems at once.
def checkParameters() {
    def problems = nameProblems()
    if (!params.input == !params.simulate) {
        problems += ['Give either --input or a test profile. --help lists the parameters.']
    }
    if (asTyped('outdir') != params.outdir.toString()) {
        problems += ["Nextflow reads --outdir ${asTyped('outdir')} as ${params.outdir}. Write ./${asTyped('outdir')}."]
    }
    problems += setOptions().collectMany { name, about -> valueProblems(name, about.format) } + imageProblems()
    if (problems) {
        error(problems.join('\n'))
    }
}

// The values of the options that the user set, with files located.
def givenOptions() {
    return setOptions().collectEntries { name, about ->
        if (about.format == 'file-path-pattern') {
            return [name, entriesOf(name).collectMany { entry -> matchesOf(entry) }.collect { origin -> locate(origin) }]
        }
        [name, about.format ? locate(asTyped(name)) : asTyped(name)]
    }
}
