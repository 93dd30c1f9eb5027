# `hdrgroup goal run SLUG --rounds`. See docs/rounds.md.
# A line here replaces a default. `hdrgroup settings goal` lists the keys.
