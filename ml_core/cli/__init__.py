"""The library's commands. Each only wraps an ordinary function."""

from ml_core.cli.parser import build_parser, execute

__all__ = ["build_parser", "execute"]
