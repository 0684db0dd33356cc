"""Analyzing audio files on worker processes, and assembling the results into a Dataset."""
