"""Messages for people, on standard error. Text from logs never reaches a terminal raw."""

import logging
import sys

from poolwatch.reports.escaping import escaped


class _Handler(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        level = f"{record.levelname.lower()}: " if record.levelno >= logging.WARNING else ""
        # Looked up each time: a progress bar puts its own stream there.
        print(f"poolwatch: {level}{escaped(record.getMessage())}", file=sys.stderr, flush=True)


def start_logging() -> None:
    ours = logging.getLogger("poolwatch")
    ours.handlers, ours.propagate = [_Handler()], False
    ours.setLevel(logging.INFO)
    # The client logs every attempt to connect, and at some levels its configuration.
    client = logging.getLogger("kafka")
    client.handlers, client.propagate = [logging.NullHandler()], False
