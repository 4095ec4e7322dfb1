name: plan
description: Check the input and the options, and divide the work into samples and batches.
keywords:
  - single-cell
  - copy number
  - samplesheet
tools:
  - karyoflow:
      description: Tumour clones and copy number at 20 kb from single-cell DNA sequencing.
      licence:
        - MIT
input:
  - - source:
        type: map
        description: The input. `name` is its file name and `origin` its path or URL. If `folder` is true,
          `listing` holds the files under it.
    - staged:
        type: file
        description: The samplesheet or matrix, or `[]` for a folder or an alignment file.
  - - found:
        type: map
        description: What is known of the files that the input names. Those in `missing` do not exist, and
          fail the task with their rows. Those in `copied` are staged, to be checked.
    - copies:
        type: file
        description: The files of `found.copied`, in order. They are lists of barcodes and their alignments.
  - - settings:
        type: map
        description: '`arguments` holds the step''s options, quoted for the shell. `code` is a digest
          of the step''s code, which lets `-resume` see an edit.'
    - option_files:
        type: file
        description: The files that `settings.arguments` names, as `options/1/NAME`, `options/2/NAME`
          and so on.
output:
  plan:
    - plan.json:
        type: file
        description: The samples, the batches and a digest of each step's code.
        pattern: plan.json
  versions:
    - versions.yml:
        type: file
        description: The software's versions, under the name of the process.
        pattern: versions.yml
