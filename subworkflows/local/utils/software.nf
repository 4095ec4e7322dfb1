// The image and the Conda environment. conf/software.config hands them to the modules.

// The default image exists only where Docker built it.
def imageProblems() {
    def engines = workflow.profile.tokenize(',') + [workflow.containerEngine]
    def needsImage = engines.find { name -> name in ['apptainer', 'singularity', 'awsbatch', 'googlebatch'] }
    def isLacking = needsImage && !params.container && !workflow.container
    return isLacking ? ["Running with ${needsImage} needs --container, an image built from containers/Dockerfile."] : []
}

// Nextflow names an environment for the text of its YAML file, and does not look into a file that this includes.
// So tasks get a copy with the pins written out. Conda also writes beside it, which a read-only pipeline forbids.
def writeCondaEnvironment() {
    if (workDir.scheme != 'file') {
        return null
    }
    def pins = projectDir.resolve('containers/requirements.txt').readLines()
        .collect { line -> line.replaceFirst(/(^|\s)#.*/, '').trim() }
        .findAll { line -> line }
    def text = projectDir.resolve('containers/environment.yml').text.replaceFirst(/(?m)^( *- )-r requirements.txt$/) { _line, item ->
        pins.collect { pin -> item + groovy.json.JsonOutput.toJson(pin) }.join('\n')
    }
    def copy = workDir.resolve("environments/${workflow.sessionId}/environment.yml")
    copy.parent.mkdirs()
    copy.text = text
}
