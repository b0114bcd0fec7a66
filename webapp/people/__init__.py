"""A lead's team: inviting, admitting, changing and removing its members."""
