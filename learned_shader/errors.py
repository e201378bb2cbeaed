"""The exceptions that the package raises on purpose."""


class LearnedShaderError(Exception):
    """Something went wrong that the caller can fix. The message names the cause."""


class ArgumentError(LearnedShaderError, ValueError):
    """An argument has the wrong type or lies outside its limits."""
