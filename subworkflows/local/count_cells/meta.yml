name: count_cells
description: Take a plan to each sample's matrix.
keywords:
  - single-cell
  - copy number
  - assemble
components:
  - bins
  - snps
  - count
  - assemble
input:
  - plan:
      type: map
      description: The content of plan.json.
  - setup:
      type: map
      description: '`options` holds the parameters that the user set, and `code` the digest of each step''s
        code.'
output:
  - assembled:
      type: file
      description: '`[meta, [assemble.h5]]` for each sample.'
  - finished:
      type: string
      description: The name of each sample that got as far as `--until`.
  - failures:
      type: file
      description: '`[meta, failure.txt]` for each task that met a fault of its data.'
  - versions:
      type: file
      description: The versions.yml of every task.
