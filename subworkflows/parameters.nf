// Parameters, as nextflow_schema.json describes them. That file is generated from bin/karyoflow/options.py.

include { locate ; quote } from './commands'

def schema() {
    return new groovy.json.JsonSlurper().parseText(file("${projectDir}/nextflow_schema.json").text)['$defs']
}

def allParameters() {
    return schema().values().collectEntries { group -> group.properties }
}

def helpText() {
    def lines = allParameters()
        .findAll { _name, about -> !about.hidden }
        .collect { name, about -> "  --${name.padRight(17)}${about.description}${about.default != null ? " [${about.default}]" : ''}" }
    return (['nextflow run . -profile docker --input INPUT --outdir DIR --fasta genome.fa', ''] + lines).join('\n')
}

def checkParameters() {
    def known = allParameters().keySet()
    params.keySet().findAll { name -> !(name in known) }.each { name ->
        def similar = known.toList().closest(name)
        error("Unknown parameter --${name}.${similar ? " Did you mean --${similar.first()}?" : ''} --help lists them all.")
    }
    if (!params.input == !params.simulate) {
        error('Give either --input or a test profile. --help lists the parameters.')
    }
    // The default image exists only where Docker built it.
    def needsImage = workflow.profile.tokenize(',').intersect(['apptainer', 'singularity', 'awsbatch', 'googlebatch'])
    if (needsImage && workflow.container.toString().startsWith("karyoflow:")) {
        error("-profile ${needsImage.first()} needs --container, an image built from containers/Dockerfile.")
    }
}

// The input and the options that the user set, with files located. Defaults are left to Python.
def givenParameters() {
    def options = schema().analysis.properties + allParameters().subMap('input')
    return options.findAll { name, _about -> params.containsKey(name) && params[name] != null }.collectEntries { name, about ->
        def value = params[name].toString()
        if (about.format && !locate(value).exists()) {
            error("--${name}: ${value} does not exist.")
        }
        [name, about.format ? locate(value) : value]
    }
}

def reaches(stage) {
    def until = schema().analysis.properties.until
    return until['enum'].indexOf(stage) <= until['enum'].indexOf(params.until ?: until['default'])
}

def readBy(step) {
    return schema().analysis.properties.findAll { _name, about -> step in about.steps }.keySet()
}

// -resume does not look inside bin/karyoflow, so every task takes this as an input.
def codeDigest() {
    def sources = files("${projectDir}/bin/karyoflow/**").findAll { path -> path.parent.name != '__pycache__' }
    return sources.sort().collect { path -> path.text.md5() }.join().md5()
}

// The last input of every process: the options that `step` reads and no others, so that a changed option
// repeats only the steps that it can affect, and the files that they name.
def settingsOf(step, given) {
    def read = given.subMap(readBy(step))
    def staged = read.findAll { _name, value -> value instanceof Path }
    // plan checks every option and export records them, for which a file's name is enough.
    def told = step in ['plan', 'export'] ? given.findAll { name, _value -> name != 'input' } : read
    def values = told
        .findAll { name, _value -> !staged.containsKey(name) }
        .collect { name, value -> quote("--${name.replace('_', '-')}=${value instanceof Path ? value.name : value}") }
    def settings = [
        code: codeDigest(),
        values: values.join(' '),
        files: staged.collect { name, path -> [flag: "--${name.replace('_', '-')}", origin: path.toUriString()] },
    ]
    return [settings, staged.values().toList()]
}
