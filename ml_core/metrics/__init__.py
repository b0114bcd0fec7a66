"""Scores, with intervals."""
