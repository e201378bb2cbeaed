"""What any part may need: errors, checks of arguments, and files."""
