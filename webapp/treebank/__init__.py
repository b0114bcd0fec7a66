"""Treebank projects: their trees, the editor, search, export, and what the parser found."""
