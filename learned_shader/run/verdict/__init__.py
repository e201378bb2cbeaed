"""Whether a learned shader should replace its source."""
