name: report
description: Write the MultiQC report of a run.
keywords:
  - single-cell
  - copy number
  - multiqc
tools:
  - karyoflow:
      description: Tumour clones and copy number at 20 kb from single-cell DNA sequencing.
      licence:
        - MIT
input:
  - results:
      type: file
      description: The result files of the samples, or `[]`.
      pattern: '*.h5ad'
  - failures:
      type: map
      description: The message of each sample that failed, by its name.
  - - settings:
        type: map
        description: '`arguments` holds the step''s options, quoted for the shell. `code` is a digest
          of the step''s code, which lets `-resume` see an edit.'
    - option_files:
        type: file
        description: The files that `settings.arguments` names, as `options/1/NAME`, `options/2/NAME`
          and so on.
output:
  report:
    - report/**:
        type: file
        description: The report, and its sections for other MultiQC reports.
        pattern: '*.{html,json,yaml}'
  versions:
    - versions.yml:
        type: file
        description: The software's versions, under the name of the process.
        pattern: versions.yml
