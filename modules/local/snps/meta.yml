name: snps
description: Read a sample's VCF once, for all of its counting tasks.
keywords:
  - single-cell
  - copy number
  - alleles
tools:
  - karyoflow:
      description: Tumour clones and copy number at 20 kb from single-cell DNA sequencing.
      licence:
        - MIT
input:
  - - meta:
        type: map
        description: 'The sample, as `[id: ''tumour'', name: ''tumour'', entries: 0]`. `id` is safe in a command.'
    - vcf:
        type: file
        description: The donor's genotypes, or a population's sites.
        pattern: '*.{vcf,vcf.gz,bcf}'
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
  sites:
    - - meta:
          type: map
          description: 'The sample, as `[id: ''tumour'', name: ''tumour'', entries: 0]`. `id` is safe in a command.'
      - sites.npz:
          type: file
          description: The usable SNPs, in the order of the bins.
          pattern: '*.npz'
  failure:
    - - meta:
          type: map
          description: 'The sample, as `[id: ''tumour'', name: ''tumour'', entries: 0]`. `id` is safe in a command.'
      - failure.txt:
          type: file
          description: The message for a fault of the sample's data. It takes the place of the other outputs.
          pattern: failure.txt
  versions:
    - versions.yml:
        type: file
        description: The software's versions, under the name of the process.
        pattern: versions.yml
