# A pretrained vision transformer. Fetching it needs an extra: pip install -e '.[dinov2]'
kind: dinov2
model: facebook/dinov2-small # on the Hugging Face hub, or a folder with its two files
revision: ed25f3a31f01632728cabb09d1542f84ab7b0056 # the hub's commit; ignored for a folder
equalise: true # spread each frame's grey levels evenly first, which hides its exposure
tokens: patches # their means in 3 by 2 cells, which keep the layout; or `class`, which does not
