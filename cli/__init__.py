"""Settings, commands, and the wiring of the parts into a service."""
