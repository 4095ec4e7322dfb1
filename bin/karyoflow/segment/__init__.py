"""Viterbi paths, breakpoints and grouping, which scTCA and the caller share."""
