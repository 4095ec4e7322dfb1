// Users' files. Only Nextflow itself sees where they lie, because a task gets copies.

// Nextflow escapes every other character when it stages a file, but lets the shell expand these.
def stagingProblems(origins) {
    return origins
        .findAll { origin -> origin =~ /[$*?\[\]{}\p{Cntrl}]/ }
        .collect { origin -> "Nextflow cannot stage ${origin}: its path holds one of \$ * ? [ ] { }. Rename it, or use `karyoflow run`." }
}

def locate(origin) {
    return file(origin, glob: false)
}

// The files that an option's value names: none, one or several.
def filesIn(value) {
    return (value instanceof List ? value : [value]).findAll { entry -> entry instanceof Path }
}

def isLocal(path) {
    return path.scheme == 'file'
}

// A value that is equal for two paths of one existing file, through symbolic or hard links.
def identity(path) {
    if (!isLocal(path)) {
        return path.toUriString()
    }
    return java.nio.file.Files.getAttribute(path, 'fileKey') ?: path.toRealPath().toString()
}

def children(folder) {
    return java.nio.file.Files.list(folder).withCloseable { entries -> entries.toList() }
}

// A link to nothing may stand for a plate whose disk is not mounted, unless it is named like a file.
def isLostPlate(path) {
    return isLocal(path) && !path.exists() && !(path.name ==~ /(?i).*\.(bam|cram|bai|csi|crai|md5|log|txt|csv|tsv|gz)/)
}

// Every visible file under `folder`. Plates are often linked into one folder, so links are followed.
def filesUnder(folder, above) {
    if (isLocal(folder) && !(folder.canRead() && folder.canExecute())) {
        error("${folder}: cannot be read, so its cells would be missing. Make it readable, or move it out of the input.")
    }
    def trail = above + (isLocal(folder) ? [folder.toRealPath()] : [])
    def systemFolders = ['lost+found', 'System Volume Information', '$RECYCLE.BIN']
    return children(folder)
        .findAll { path -> !path.name.startsWith('.') && !(path.name in systemFolders) && path != workDir }
        .collectMany { path ->
            if (isLostPlate(path)) {
                error("${path}: is a link to something that does not exist. If cells lay there, they would be missing. Mend it or remove it.")
            }
            if (!path.isDirectory()) {
                return [path]
            }
            def leadsUpwards = trail.any { parent -> parent.startsWith(path.toRealPath()) }
            leadsUpwards ? [] : filesUnder(path, trail)
        }
}

// The origins of the files that the plan names.
def plannedFiles(plan) {
    return (plan.batches + plan.samples).collectMany { entry -> entry.files + (entry.snps ?: []) }.toSet().sort()
}

// The origins of the folders of cellsnp-lite.
def alleleFolders(plan) {
    return plan.samples.collectMany { sample -> sample.sources }.findResults { source -> source.alleles }.toSet().sort()
}

def filesListedTwice(plan) {
    return plan.batches
        .groupBy { batch -> batch.sample }
        .collectMany { _sample, batches ->
            def origins = batches.collectMany { batch -> batch.files }.toSet().sort()
            origins.groupBy { origin -> identity(locate(origin)) }.values().findAll { same -> same.size() > 1 }
        }
        .collect { same -> "${same.join(' and ')} are the same file, which would count twice. Keep one of them." }
}
