# The random draws of groups that the gates are checked on.
# A line here replaces a default. `hdrgroup settings eval` lists the keys.
