# Agglomerative clustering: groups merge, the surest first, as the merge model decides.
kind: agglomerative
threshold: 0.5 # two groups merge if the probability that they are one is over this
rivals: 4 # the most groups that a group is compared with in a round
witnesses: 3 # pairs of frames measured between two groups; three times as many between brackets
settled: 8.0 # if the nearest pair's log odds are beyond this, either way, no more are measured
min_similarity: 0.5 # groups whose embeddings are less alike than this are not compared...
stray_size: 2 # ...unless one has at most this many frames...
faint_exposure: 2.5 # ...or only frames this dark or bright, in log odds of the mean grey level
