name: count
description: Count the fragments of one batch of cells, or of one region of a barcoded file.
keywords:
  - single-cell
  - copy number
  - counting
tools:
  - karyoflow:
      description: Tumour clones and copy number at 20 kb from single-cell DNA sequencing.
      licence:
        - MIT
input:
  - - meta:
        type: map
        description: 'The batch and its sample, as `[id: ''tumour-0001'', name: ''tumour'']`. `id` is
          safe in a command.'
    - batch:
        type: map
        description: The batch, as plan.json describes it.
    - alignments:
        type: file
        description: The files of `batch.files`, in order.
        pattern: '*.{bam,cram}'
    - indexes:
        type: file
        description: Those of `batch.indexes` that exist.
        pattern: '*.{bai,csi,crai}'
    - sites:
        type: file
        description: The sample's SNPs on the bins, or `[]` unless its reads are counted at SNPs.
        pattern: '*.npz'
    - reference:
        type: file
        description: The genome if `batch.needs_reference`, to restore the bases of CRAM files, or else `[]`.
  - bins:
      type: file
      description: The bins to count in.
      pattern: '*.npz'
  - - settings:
        type: map
        description: '`arguments` holds the step''s options, quoted for the shell. `code` is a digest
          of the step''s code, which lets `-resume` see an edit.'
    - option_files:
        type: file
        description: The files that `settings.arguments` names, as `options/1/NAME`, `options/2/NAME`
          and so on.
output:
  counts:
    - - meta:
          type: map
          description: 'The batch and its sample, as `[id: ''tumour-0001'', name: ''tumour'']`. `id` is
            safe in a command.'
      - ${meta.id}.npz:
          type: file
          description: Fragments in each cell and bin, and with sites each cell's reads of their alleles.
          pattern: '*.npz'
  failure:
    - - meta:
          type: map
          description: 'The batch and its sample, as `[id: ''tumour-0001'', name: ''tumour'']`. `id` is
            safe in a command.'
      - failure.txt:
          type: file
          description: The message for a fault of the sample's data. It takes the place of the other outputs.
          pattern: failure.txt
  versions:
    - versions.yml:
        type: file
        description: The software's versions, under the name of the process.
        pattern: versions.yml
