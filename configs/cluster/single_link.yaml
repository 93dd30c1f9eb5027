# Frames are one group if a chain of likely pairs joins them. It uses the pair model alone.
kind: single_link
