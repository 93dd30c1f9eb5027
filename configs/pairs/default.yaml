steady_shift: 0.15
steady_correlation: 0.8
