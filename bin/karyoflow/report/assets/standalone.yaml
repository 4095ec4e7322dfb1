# MultiQC's settings for karyoflow's own report.
title: karyoflow
intro_text: Copy number and tumour clones from single-cell DNA sequencing.
show_analysis_paths: false
skip_generalstats: true # the table of samples has the same figures, and their verdicts
fn_clean_sample_names: false
plots_force_interactive: true
export_plots: false
log_filesize_limit: 2000000000 # a section holds the pictures of every sample
