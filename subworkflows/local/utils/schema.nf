// What the workflow knows of the package. tools/nextflow_schema.py generates nextflow_schema.json from it.

def schema() {
    return new groovy.json.JsonSlurperClassic().parseText(projectDir.resolve('nextflow_schema.json').text)
}

def analysisOptions() {
    return schema()['$defs']['analysis']['properties']
}

def allParameters() {
    return schema()['$defs'].values().collectEntries { group -> group['properties'] }
}

// Whether the run goes as far as `step`.
def reaches(step) {
    def steps = schema().steps.collect { listed -> listed.name }
    return steps.indexOf(step) <= steps.indexOf(params.until ?: analysisOptions().until['default'])
}

// The number of parts that a sample has when it finishes.
def partsWanted() {
    return schema().steps.count { step -> step.makes_part && reaches(step.name) }
}

def readBy(step) {
    return analysisOptions().findAll { _name, about -> step in about.steps }.keySet()
}
