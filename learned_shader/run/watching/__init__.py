"""Scores a model as someone would see it: on a screen, and over its whole range."""
