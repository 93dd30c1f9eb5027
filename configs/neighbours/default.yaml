count: 16 # shortlisted for each photo: enough to see past the repeats of one exposure among 25 frames
