# A pretrained vision transformer. Fetching it needs an extra: pip install -e '.[dinov2]'
kind: dinov2
