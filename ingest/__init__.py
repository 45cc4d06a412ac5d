"""Moves events: finds and follows files, speaks Kafka, and owns the tables."""
