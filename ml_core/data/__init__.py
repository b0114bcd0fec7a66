"""Records, and the files that hold them. Nothing here loads NumPy or torch."""
