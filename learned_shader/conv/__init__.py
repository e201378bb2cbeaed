"""Convolutional layers, and the filters that are made of them."""
