"""Goal runs: an agent works until the checks say stop. Start reading at `loop.py`."""
