"""What exists only for speed. Tests hold each module to the results of the plain path."""
