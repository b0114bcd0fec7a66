"""The starter urgency model: what English messages teach, before a project has any labels."""

from ml_core.classify.starter.model import Starter, starter_for

__all__ = ["Starter", "starter_for"]
