"""Materials as sources: sets of maps, and functions that give them."""
