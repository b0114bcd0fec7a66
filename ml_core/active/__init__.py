"""Active learning: the fast loop, its query strategies, and its replay on known labels."""
