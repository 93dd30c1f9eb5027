"""Research rounds: several hypotheses at once. Start reading at `round.py`."""

ROUNDS = "rounds"  # a key of `loop.MODES`
