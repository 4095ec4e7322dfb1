name: conclude
description: Write the report and the versions, print the summary, and set the exit status.
keywords:
  - single-cell
  - copy number
  - fail
components:
  - report
  - fail
input:
  - plan:
      type: map
      description: The content of plan.json.
  - setup:
      type: map
      description: '`options` holds the parameters that the user set, and `code` the digest of each step''s
        code.'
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
output: []
