"""The pool's metrics, each read from the views."""
