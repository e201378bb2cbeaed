"""A material for each engine, which feeds that engine's own lighting."""
