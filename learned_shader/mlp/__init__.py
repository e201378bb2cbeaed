"""Coordinate networks: an encoding of a place and some parameters, and then dense layers."""
