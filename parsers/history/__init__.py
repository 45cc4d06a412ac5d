"""A schedd's history file."""
