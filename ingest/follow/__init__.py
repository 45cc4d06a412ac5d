"""Finds logs, and follows them through growth and rotation."""
