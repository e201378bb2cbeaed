"""Translates GLSL ES 3.00 to WGSL, with WebGL's guarantees. `module.translate` is the way in."""
