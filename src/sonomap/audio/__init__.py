"""Converting audio files to a Dataset."""
