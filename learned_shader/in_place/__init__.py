"""What a run does differently for a function that is traced in its shader, and replaced there."""
