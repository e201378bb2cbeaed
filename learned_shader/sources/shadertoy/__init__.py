"""GLSL shaders, in Shadertoy's dialect and in others."""
