"""Convolutional layers on the GPU, and the filters that are trained and drawn with them."""
