"""Pixels and plots, as files for people to look at."""
