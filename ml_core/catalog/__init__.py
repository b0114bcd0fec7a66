"""One light declaration for each method, in a file for each family."""
