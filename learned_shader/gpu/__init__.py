"""Devices, textures and the plumbing that every kernel shares."""
