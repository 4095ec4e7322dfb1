// What a task is told. Together with its files, this decides whether -resume repeats it.

include { filesIn } from './files'
include { readBy } from './schema'

def quote(text) {
    return "'" + text.toString().replace("'", "'\\''") + "'"
}

// -resume does not look inside bin/karyoflow. The tasks before the plan take this digest, and the plan holds
// one for each later step.
def digestOf(pattern) {
    def sources = files("${projectDir}/bin/karyoflow/${pattern}").findAll { path -> path.parent.name != '__pycache__' }
    return sources.sort().collect { path -> path.bytes.sha256() }.join().sha256()
}

// The last input of a step's process: the options that the step reads and no others, so that a changed option
// repeats only the steps that it can affect, and the files that they name.
def settingsOf(step, setup) {
    def read = setup.options.subMap(readBy(step))
    def staged = read.values().collectMany { value -> filesIn(value) }.unique()
    // plan checks every option and export records them, for which a file's name is enough.
    def told = step in ['plan', 'export'] ? setup.options.findAll { name, _value -> name != 'input' } : read
    def arguments = told.collectMany { name, value ->
        def paths = filesIn(value).collect { path -> read.containsKey(name) ? "options/${staged.indexOf(path) + 1}/${path.name}" : path.name }
        (paths ?: [value]).collect { text -> quote("--${name.replace('_', '-')}=${text}") }
    }
    return [[code: setup.code[step], arguments: arguments.join(' ')], staged]
}
