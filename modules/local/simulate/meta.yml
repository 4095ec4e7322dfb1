name: simulate
description: 'Simulate the input of a test profile: the demo''s reads, or a matrix of the scTCA paper''s
  largest size.'
keywords:
  - single-cell
  - copy number
  - simulation
tools:
  - karyoflow:
      description: Tumour clones and copy number at 20 kb from single-cell DNA sequencing.
      licence:
        - MIT
input:
  - size:
      type: string
      description: '`demo` or `full`.'
  - code:
      type: string
      description: A digest of the simulator's code, which lets `-resume` see an edit.
output:
  folder:
    - input:
        type: directory
        description: A samplesheet, and the files that it needs.
        pattern: input
  versions:
    - versions.yml:
        type: file
        description: The software's versions, under the name of the process.
        pattern: versions.yml
