"""Work with Kafka that goes on beside the events, and must never hold them up."""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import TypeVar

from poolwatch.ingest.kafka.broker import TIMEOUT_MS

# A refusal lasts until someone changes an ACL, and the broker logs each one.
RETRY_SECONDS = 30.0

log = logging.getLogger(__name__)
Client = TypeVar("Client")


@contextmanager
def repeating(
    step: Callable[[Client], None],
    connect: Callable[[], AbstractContextManager[Client]],
    seconds: float,
    if_failing: str,
) -> Iterator[None]:
    """Take the step this often and once more at the end, with a thread and a client of its own."""
    ended = threading.Event()

    def work() -> None:
        has_warned = is_last = False
        while not is_last:
            try:
                with connect() as client:
                    while not is_last:
                        is_last = ended.is_set()
                        step(client)
                        has_warned = False
                        ended.wait(seconds)
            # Whatever the failure, a thread that died would never try again.
            except Exception as error:
                if not has_warned:
                    log.warning("%s: %s", if_failing, " ".join(str(error).split()))
                has_warned, is_last = True, ended.wait(RETRY_SECONDS)

    thread = threading.Thread(target=work, daemon=True)
    thread.start()
    try:
        yield
    finally:
        ended.set()
        thread.join(TIMEOUT_MS / 1000)
