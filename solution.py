"""The AutoHDR Image Grouping Challenge's entry point.

`python solution.py` reads /input/images and writes /output/predictions.csv.
"""

import sys
from pathlib import Path

sys.dont_write_bytecode = True  # nothing is written outside the output folder
sys.path.insert(0, str(Path(__file__).resolve().with_name("src")))  # this checkout's own code

from hdrgroup import group_images
from hdrgroup.cli.container import main

__all__ = ["group_images"]

if __name__ == "__main__":
    sys.exit(main())
