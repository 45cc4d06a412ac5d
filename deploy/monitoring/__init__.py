"""Defines the alerts and dashboards. `make docs` writes the files that sites copy."""
