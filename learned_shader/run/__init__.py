"""Runs any kind of model against a source: training to the end, scoring, and the verdict."""
