"""Research rounds: several hypotheses at once. Start reading at `round.py`."""

ROUNDS = "rounds"  # a mode of a run
