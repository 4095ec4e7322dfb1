name: bins
description: Tile the genome, and give each bin its GC content, mappability and mask.
keywords:
  - single-cell
  - copy number
  - bins
tools:
  - karyoflow:
      description: Tumour clones and copy number at 20 kb from single-cell DNA sequencing.
      licence:
        - MIT
input:
  - - meta:
        type: map
        description: 'As `[id: ''bins'', publish: true]`. `publish` is false when the output folder already
          holds these bins.'
    - alignments:
        type: file
        description: The file whose header lists the contigs.
        pattern: '*.{bam,cram}'
    - spare:
        type: file
        description: A file whose header serves if the first is damaged, or `[]`.
        pattern: '*.{bam,cram}'
  - - settings:
        type: map
        description: '`arguments` holds the step''s options, quoted for the shell. `code` is a digest
          of the step''s code, which lets `-resume` see an edit.'
    - option_files:
        type: file
        description: The files that `settings.arguments` names, as `options/1/NAME`, `options/2/NAME`
          and so on.
output:
  bins:
    - - meta:
          type: map
          description: 'As `[id: ''bins'', publish: true]`. `publish` is false when the output folder
            already holds these bins.'
      - bins.npz:
          type: file
          description: The bins.
          pattern: bins.npz
  versions:
    - versions.yml:
        type: file
        description: The software's versions, under the name of the process.
        pattern: versions.yml
