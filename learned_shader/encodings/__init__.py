"""Encodings, which turn a function's axes into the features that a network's first layer takes."""
