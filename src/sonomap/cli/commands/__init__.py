"""One module for each command. Each parses its arguments, calls ``Project`` and prints."""
