"""Bytes to typed events. Nothing here touches files, the clock, the network or a database."""
