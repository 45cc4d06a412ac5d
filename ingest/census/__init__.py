"""Takes the census, and writes it to a file that is followed like any log."""
