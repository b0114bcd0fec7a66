"""Work for the workers, and news of it for open pages."""
