"""People, and the one-time links that let them in."""
