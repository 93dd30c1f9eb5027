"""From a camera card to folders ready to merge. Start reading at `sorting.py`."""
