"""Replays a period as it was, and with changes. Only `inputs` runs where the database is."""
