"""Writing a project's maps and playlists to the user's files."""
