"""Learning, scoring and judging a material. `sources/materials` reads one."""
