"""Runs the kernels on an adapter and compares them with the reference, for `info --check`."""
