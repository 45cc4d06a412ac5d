"""The long-running process: its loop, socket, HTTP routes and own metrics."""
