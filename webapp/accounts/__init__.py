"""Accounts, signing in, and the links that let people join."""
