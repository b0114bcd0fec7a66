"""Dependency trees: their records, CoNLL-U, its rules, and the splitting of raw text."""
