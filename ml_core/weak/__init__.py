"""Learning from labels that may be wrong."""
