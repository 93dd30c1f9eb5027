"""Fits the learned parts of the pipeline. Start reading at `train.py`."""
