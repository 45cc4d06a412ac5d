"""Run them with `make test`."""
