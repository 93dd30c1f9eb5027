# The shortlist of each photo's nearest neighbours.
# A line here replaces a default. `hdrgroup settings` lists the keys.
