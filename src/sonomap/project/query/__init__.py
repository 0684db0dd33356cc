"""Questions about a map: item names, filters, similarity, duplicates and playlists."""
