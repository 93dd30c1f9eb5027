"""Sweeps: many evaluations over a space of settings, each kept as an experiment."""
