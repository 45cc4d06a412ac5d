"""Sends events to Kafka, and reads them back."""
