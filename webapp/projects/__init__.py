"""Projects and their messages, from import to export."""
