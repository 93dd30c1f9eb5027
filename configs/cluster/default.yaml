# Agglomerative clustering: groups merge, the surest first, as the merge model decides.
kind: agglomerative
