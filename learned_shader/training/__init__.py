"""Sampling, gradients and Adam on the GPU."""
