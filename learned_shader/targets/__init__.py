"""Writes programs in forms that run without this package."""
