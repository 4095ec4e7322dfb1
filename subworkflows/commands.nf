// Users' text and files on their way into a task's command.

def quote(text) {
    return "'" + text.toString().replace("'", "'\\''") + "'"
}

def locate(origin) {
    // Nextflow escapes every other character when it stages a file, but lets the shell expand these.
    if (origin =~ /[$*?\[\]{}\p{Cntrl}]/) {
        error("Nextflow cannot stage ${origin}: its path holds one of \$ * ? [ ] { }. Rename it, or use `karyoflow run`.")
    }
    return file(origin, glob: false)
}

def repeated(flag, values) {
    return values.collect { value -> "${flag} ${quote(value)}" }.join(' ')
}

def flags(settings, option_files) {
    def staged = [settings.files, option_files].transpose().collect { option, path -> "${option.flag} ${quote(path)}" }
    return ([settings.values] + staged).join(' ')
}

def writeLines(lines, name) {
    return "printf '%s\\n' ${lines.collect { line -> quote(line) }.join(' ')} > ${name}"
}

def writeJson(value, name) {
    return writeLines([groovy.json.JsonOutput.toJson(value)], name)
}
