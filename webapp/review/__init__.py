"""Whose labels to trust: agreement, checks, the reviewers' queue and their decisions."""
