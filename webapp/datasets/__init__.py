"""Frozen versions of a project's data, each with a card that says what it is."""
