"""Samples with known truth: for the demo, for tests and for reproducing published figures."""
