"""Labelled shoots that need no download: rendered rooms, and brackets simulated from photos."""

from hdrgroup.datasets.synthetic.shoot import render, simulate

__all__ = ["render", "simulate"]
