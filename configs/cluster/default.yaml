threshold: 0.5
rivals: 4
witnesses: 3
settled: 8.0
min_similarity: 0.5
stray_size: 2
faint_exposure: 2.5
