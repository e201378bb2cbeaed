"""Running a network: drawing it, and scoring it against a source."""
