"""Copy a data set with each frame cropped to 3:2 and saved at JPEG quality 70: resave.py SRC OUT"""

import shutil
import sys
from pathlib import Path

from PIL import Image, ImageOps

source, out = map(Path, sys.argv[1:])
(out / "images").mkdir(parents=True)
for path in (source / "images").iterdir():
    with Image.open(path) as image:
        long = min(max(image.size), min(image.size) * 3 // 2)
        size = (long, long * 2 // 3)[:: 1 if image.width >= image.height else -1]
        ImageOps.fit(image.convert("RGB"), size).save(out / "images" / path.name, quality=70)
shutil.copyfile(source / "public_manifest.csv", out / "public_manifest.csv")
