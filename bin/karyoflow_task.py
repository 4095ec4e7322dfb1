#!/usr/bin/env python3
"""The command line as Nextflow's tasks call it: it runs the package beside this file, installed or not."""

from karyoflow.cli import main

if __name__ == "__main__":
    main()
