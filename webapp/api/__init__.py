"""The REST API. It checks the same permissions as the pages, and calls the same services."""
