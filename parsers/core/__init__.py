"""What the parsers of every family share."""
