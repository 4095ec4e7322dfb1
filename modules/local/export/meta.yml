name: export
description: Write a sample's result file, tables and explorer.
keywords:
  - single-cell
  - copy number
  - export
tools:
  - karyoflow:
      description: Tumour clones and copy number at 20 kb from single-cell DNA sequencing.
      licence:
        - MIT
input:
  - - meta:
        type: map
        description: 'The sample, as `[id: ''tumour'', name: ''tumour'', entries: 324000]`. `entries`
          is cells times bins, and `id` is safe in a command.'
    - parts:
        type: file
        description: The parts that the sample's earlier steps wrote, in order.
        pattern: '*.h5'
  - - settings:
        type: map
        description: '`arguments` holds the step''s options, quoted for the shell. `code` is a digest
          of the step''s code, which lets `-resume` see an edit.'
    - option_files:
        type: file
        description: The files that `settings.arguments` names, as `options/1/NAME`, `options/2/NAME`
          and so on.
output:
  result:
    - - meta:
          type: map
          description: 'The sample, as `[id: ''tumour'', name: ''tumour'', entries: 324000]`. `entries`
            is cells times bins, and `id` is safe in a command.'
      - result/*.h5ad:
          type: file
          description: The result file.
          pattern: '*.h5ad'
  files:
    - - meta:
          type: map
          description: 'The sample, as `[id: ''tumour'', name: ''tumour'', entries: 324000]`. `entries`
            is cells times bins, and `id` is safe in a command.'
      - result/*:
          type: file
          description: The result file, every table and the explorer.
          pattern: '*'
  summary:
    - - meta:
          type: map
          description: 'The sample, as `[id: ''tumour'', name: ''tumour'', entries: 324000]`. `entries`
            is cells times bins, and `id` is safe in a command.'
      - summary.txt:
          type: file
          description: One line with the sample's verdict, cells and clones.
          pattern: summary.txt
  failure:
    - - meta:
          type: map
          description: 'The sample, as `[id: ''tumour'', name: ''tumour'', entries: 324000]`. `entries`
            is cells times bins, and `id` is safe in a command.'
      - failure.txt:
          type: file
          description: The message for a fault of the sample's data. It takes the place of the other outputs.
          pattern: failure.txt
  versions:
    - versions.yml:
        type: file
        description: The software's versions, under the name of the process.
        pattern: versions.yml
