"""Godot's shading language, and the materials that set its uniforms."""
