"""SQL, and the little that loads it."""
