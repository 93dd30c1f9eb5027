# The least that each statistic of a split's draws may be, from 0 to 1.
random10: {mean: 0.9940, p10: 0.9925, worst: 0.9905}
random20: {mean: 0.9935, p10: 0.9915, worst: 0.9900}
random40: {mean: 0.9925, median: 0.9920, worst: 0.9895}
random80: {mean: 0.9915, median: 0.9910, worst: 0.9890}
