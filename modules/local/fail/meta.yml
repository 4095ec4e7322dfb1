name: fail
description: Fail for a sample that did not finish, so that the run exits with 1.
keywords:
  - single-cell
  - copy number
  - exit status
tools:
  - karyoflow:
      description: Tumour clones and copy number at 20 kb from single-cell DNA sequencing.
      licence:
        - MIT
input:
  - meta:
      type: map
      description: 'The sample, as `[id: ''tumour'']`.'
output: {}
