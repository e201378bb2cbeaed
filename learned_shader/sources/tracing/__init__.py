"""One function of a shader, in its place: what it is called with, and what it costs there."""
