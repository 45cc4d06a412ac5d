"""Meaning: the views, and the metrics that are read from them."""
