"""Settings, and what `init` learns of a host."""
