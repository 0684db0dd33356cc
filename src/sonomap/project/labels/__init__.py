"""Labels from the user, from a label source, and by prediction."""
