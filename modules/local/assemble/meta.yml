name: assemble
description: Build a sample's matrix and judge its cells.
keywords:
  - single-cell
  - copy number
  - quality control
tools:
  - karyoflow:
      description: Tumour clones and copy number at 20 kb from single-cell DNA sequencing.
      licence:
        - MIT
input:
  - - meta:
        type: map
        description: 'The sample, as `[id: ''tumour'', name: ''tumour'', bytes: 52000, alleles: 9000]`. `bytes` is the
          size of its counts, `alleles` about the number of its allele counts, and `id` is safe in a command.'
    - sample:
        type: map
        description: The sample, as plan.json describes it.
    - sources:
        type: file
        description: The matrices and lists of barcodes in `sample.files`, in order.
    - bins:
        type: file
        description: The bins of `counts`, or `[]` for a matrix.
        pattern: '*.npz'
    - counts:
        type: file
        description: The counts of the sample's batches, or `[]` for a matrix.
        pattern: '*.npz'
    - sites:
        type: file
        description: The sample's SNPs on the bins, or `[]` unless its reads are counted at SNPs.
        pattern: '*.npz'
    - allele_origins:
        type: list
        description: Those of `sample.allele_files` that exist.
    - allele_files:
        type: file
        description: The files of `allele_origins`, in order.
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
          description: 'The sample, as `[id: ''tumour'', name: ''tumour'', bytes: 52000, alleles: 9000]`. `bytes` is the
            size of its counts, `alleles` about the number of its allele counts, and `id` is safe in a command.'
      - assemble.h5:
          type: file
          description: The matrix and the cells' QC.
          pattern: assemble.h5
      - shape.txt:
          type: file
          description: The numbers of cells, bins, allele counts and SNPs.
          pattern: shape.txt
  failure:
    - - meta:
          type: map
          description: 'The sample, as `[id: ''tumour'', name: ''tumour'', bytes: 52000, alleles: 9000]`. `bytes` is the
            size of its counts, `alleles` about the number of its allele counts, and `id` is safe in a command.'
      - failure.txt:
          type: file
          description: The message for a fault of the sample's data. It takes the place of the other outputs.
          pattern: failure.txt
  versions:
    - versions.yml:
        type: file
        description: The software's versions, under the name of the process.
        pattern: versions.yml
