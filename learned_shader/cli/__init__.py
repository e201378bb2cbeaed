"""The command line. `main` declares it, and each command's work is imported when it runs."""
