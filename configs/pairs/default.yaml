# Statistics of two grey thumbnails.
kind: default
