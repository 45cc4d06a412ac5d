"""Owns the event tables: their migrations, their one writer and their archive."""
