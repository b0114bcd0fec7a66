"""What is urgent now: the lists, and what a lead does about a message."""
