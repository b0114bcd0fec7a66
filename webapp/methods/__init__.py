"""Running any catalog method from a form, and using what it made."""
