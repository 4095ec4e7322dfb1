# The software of the image and of -profile conda. It holds dependencies only: the code is the pipeline's own.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.11
  - pytorch=2.13.0  # the CUDA build where there is a driver or CONDA_OVERRIDE_CUDA is set
  - numpy=2.4.6
  - procps-ng  # Nextflow measures tasks with ps
  - pip
  - pip:
      - -r requirements.txt
