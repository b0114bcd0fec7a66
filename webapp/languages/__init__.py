"""The languages that informants' pages come in."""
