name: prepare
description: Plan the run, and make room for its outputs.
keywords:
  - single-cell
  - copy number
  - plan
components:
  - simulate
  - plan
input: []
output:
  - plan:
      type: map
      description: The content of plan.json.
  - setup:
      type: map
      description: '`options` holds the parameters that the user set, `code` the digest of each step''s
        code, and `curation` each sample''s rows of `--curated`.'
  - versions:
      type: file
      description: The versions.yml of every task.
