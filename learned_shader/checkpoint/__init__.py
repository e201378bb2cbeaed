"""Checkpoint directories: what is in them, and how they are replaced whole."""
