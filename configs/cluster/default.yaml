# Agglomerative clustering: groups merge, the surest first, as the merge model decides.
kind: agglomerative
threshold: 0.5 # two groups merge if the probability that they are one is over this
rivals: 4 # the most groups that a group is compared with in a round
witnesses: 9 # the most pairs of frames measured between two groups, if the merge model is unsure
settled: 7.5 # the log odds from which it is sure of a merge; the first rounds make only those
min_similarity: 0.5 # groups whose embeddings are less alike than this are not compared...
stray_size: 2 # ...unless one has at most this many frames...
faint_exposure: 2.5 # ...or only frames this dark or bright, in log odds of the mean grey level
