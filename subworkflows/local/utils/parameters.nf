// The parameters of a run: their help, their names and their values.

include { locate ; stagingProblems } from './files'
include { allParameters ; analysisOptions } from './schema'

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
def checkNames() {
    def known = allParameters().keySet().toList()
    def launched = namesOfThisLaunch()
    def configuration = workflow.configFiles.collect { path -> path.text }.join('\n')
    def readBySite = configuration.findAll(/params\.(\w+)(?!\w|\s*=[^=])/) { _use, name -> name }
    def others = params.keySet().findAll { name -> !(name in known + readBySite) && !name.startsWith('config_profile_') }
    others.each { name ->
        // iGenomes' table `genomes` is no misspelling, and no option of ours is a table.
        def meant = params[name] instanceof Map ? null : known.find { ours -> slips(ours).intersect(slips(name)) }
        if (meant || plain(name) in launched) {
            def similar = meant ?: known.closest(name).find()
            error("Unknown parameter --${name}.${similar ? " Did you mean --${similar}?" : ''} --help lists them all.")
        }
    }
    if (others) {
        log.info("The configuration sets parameters that karyoflow does not use: ${others.sort().join(', ')}.")
    }
}

// A parameter's text. Before 26.04, Nextflow reads `--sample 007` as 7, so the command line is consulted.
def asTyped(name) {
    def isConverted = params[name] instanceof Number || params[name] instanceof Boolean
    def typed = workflow.commandLine.findAll(' --' + name + /[ =](-?[\d.]+|(?i:true|false))(?!\S)/) { _flag, text -> text }
    return isConverted && typed ? typed.last() : params[name].toString()
}

def checkParameters() {
    checkNames()
    if (!params.input == !params.simulate) {
        error('Give either --input or a test profile. --help lists the parameters.')
    }
    if (asTyped('outdir') != params.outdir.toString()) {
        error("Nextflow reads --outdir ${asTyped('outdir')} as ${params.outdir}. Write ./${asTyped('outdir')}.")
    }
}

def givenFile(name, origin) {
    if (stagingProblems([origin])) {
        error(stagingProblems([origin]).first())
    }
    if (!locate(origin).exists()) {
        error("--${name}: ${origin} does not exist.")
    }
    return locate(origin)
}

// The files of an option that takes several: a list, or a text with patterns and with commas between paths.
def listedFiles(name) {
    // Nextflow would silently keep only the last of a repeated option, or the first file that the shell lists.
    def isRepeated = workflow.commandLine.findAll(' --' + name + '[ =]').size() > 1
    if (isRepeated || workflow.commandLine.find(' --' + name + /[ =](?:'[^']*'|[^'\s]\S*) (?:'[^']*|[^-\s]\S*)\.h5ad/)) {
        error("Give --${name} once, with commas between its files or with a pattern in quotes.")
    }
    def texts = [params[name]].flatten().collect { text -> text.toString() }
    def entries = texts.collectMany { text -> text.contains(',') && !locate(text).isFile() ? text.split(',', -1).toList() : [text] }
    def origins = entries.collect { entry -> entry.trim() }.collectMany { entry ->
        def matches = entry =~ /[*?\[]/ ? files(entry).collect { path -> path.toUriString() }.sort() : [entry]
        if (!entry || !matches) {
            error("--${name}: no file matches '${entry}'. Correct it.")
        }
        matches
    }
    return origins.collect { origin -> givenFile(name, origin) }
}

// The input and the options that the user set, with files located. Defaults are left to Python.
def givenOptions() {
    def options = analysisOptions() + allParameters().subMap('input')
    return options.findAll { name, _about -> params.containsKey(name) && params[name] != null }.collectEntries { name, about ->
        def value = asTyped(name)
        if (value =~ /\p{Cntrl}/) {
            error("--${name} holds a control character, such as a line break. Remove it.")
        }
        [name, about.format == 'file-path-pattern' ? listedFiles(name) : about.format ? givenFile(name, value) : value]
    }
}
