"""Handing messages to informants, and keeping their answers."""
