# The default statistics, and how hues agree. Those have weight zero until they are fitted.
kind: colour
