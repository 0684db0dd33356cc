"""Finding, decoding and encoding audio files."""
