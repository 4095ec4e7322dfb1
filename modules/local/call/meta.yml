name: call
description: Call clones, ploidy, copy number and events from the raw counts.
keywords:
  - single-cell
  - copy number
  - calling
tools:
  - karyoflow:
      description: Tumour clones and copy number at 20 kb from single-cell DNA sequencing.
      licence:
        - MIT
input:
  - - meta:
        type: map
        description: 'The sample, as `[id: ''tumour'', name: ''tumour'', entries: 324000, alleles: 9000, sites: 500]`.
          The numbers are cells times bins, allele counts and SNPs. `id` is safe in a command.'
    - parts:
        type: file
        description: The parts that the sample's earlier steps wrote, in order.
        pattern: '*.h5'
    - curation:
        type: map
        description: The sample's rows of `--curated`, as the plan holds them. Empty if it has none.
  - - settings:
        type: map
        description: '`arguments` holds the step''s options, quoted for the shell. `code` is a digest
          of the step''s code, which lets `-resume` see an edit.'
    - option_files:
        type: file
        description: The files that `settings.arguments` names, as `options/1/NAME`, `options/2/NAME`
          and so on.
output:
  part:
    - - meta:
          type: map
          description: 'The sample, as `[id: ''tumour'', name: ''tumour'', entries: 324000, alleles: 9000, sites: 500]`.
            The numbers are cells times bins, allele counts and SNPs. `id` is safe in a command.'
      - call.h5:
          type: file
          description: What this step adds to the result.
          pattern: call.h5
  failure:
    - - meta:
          type: map
          description: 'The sample, as `[id: ''tumour'', name: ''tumour'', entries: 324000, alleles: 9000, sites: 500]`.
            The numbers are cells times bins, allele counts and SNPs. `id` is safe in a command.'
      - failure.txt:
          type: file
          description: The message for a fault of the sample's data. It takes the place of the other outputs.
          pattern: failure.txt
  versions:
    - versions.yml:
        type: file
        description: The software's versions, under the name of the process.
        pattern: versions.yml
