name: call_clones
description: Take each sample's matrix to its result.
keywords:
  - single-cell
  - copy number
  - export
components:
  - denoise
  - cluster
  - call
  - export
input:
  - assembled:
      type: file
      description: '`[meta, [assemble.h5]]` for each sample.'
  - setup:
      type: map
      description: '`options` holds the parameters that the user set, `code` the digest of each step''s
        code, and `curation` each sample''s rows of `--curated`.'
output:
  - results:
      type: file
      description: '`[meta, SAMPLE.h5ad]` for each sample that has a matrix.'
  - summaries:
      type: file
      description: '`[meta, summary.txt]` for each result.'
  - finished:
      type: string
      description: The name of each sample that got as far as `--until`.
  - failures:
      type: file
      description: '`[meta, failure.txt]` for each task that met a fault of its data.'
  - versions:
      type: file
      description: The versions.yml of every task.
