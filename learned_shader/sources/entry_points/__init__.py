"""WGSL files with a `@fragment` entry point, plain or for Bevy."""
