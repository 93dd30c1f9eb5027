"""Research rounds: several hypotheses at once. Start reading at `round.py`."""
