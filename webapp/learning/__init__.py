"""What the fast loop has learned, and the live page that shows it."""
