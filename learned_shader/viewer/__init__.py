"""The viewer. Only `window` and `panel` need the optional packages."""
