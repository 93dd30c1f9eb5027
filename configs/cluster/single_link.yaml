# Frames are one group if a chain of likely pairs joins them. It uses the pair model alone.
kind: single_link
threshold: 0.5 # a pair joins its frames if the probability that they are one group is over this
nearest: 4 # pairs measured for each frame, the most similar first
