# The software of the image and of -profile conda. It holds dependencies only: the code is the pipeline's own.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.14
  - procps-ng  # Nextflow measures tasks with ps
  - zlib  # pyBigWig is compiled against it
  - pip
  - pip:
      - -r requirements.txt
