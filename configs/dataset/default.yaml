# The set that is rendered, once, if `hdrgroup eval` is given none.
# A line here replaces a default. `hdrgroup settings eval` lists the keys.
