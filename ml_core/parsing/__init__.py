"""Dependency parsing: the `parser` method, its network and its decoder."""
