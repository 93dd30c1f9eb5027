threshold: 0.5
rivals: 4
witnesses: 3
min_similarity: 0.4
stray_size: 2
