"""Shadertoy shaders: their files, their GLSL, and drawing them as the site does."""
