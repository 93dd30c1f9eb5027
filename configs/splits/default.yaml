percents: [10, 20, 40, 80] # randomN holds N% of the groups; a split that a gate names is added
draws: 30 # for each split
seed: 0 # of the draws
