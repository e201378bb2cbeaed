"""The render loop, and the headless runs built on it."""
