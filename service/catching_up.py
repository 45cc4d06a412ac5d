"""Notes in the database when the service last had nothing left to read. `weekly` waits for that."""

import time
from collections.abc import Callable, Iterable, Iterator

from poolwatch.ingest.batch import Batch, Sink

# The checkpoint: whatever was written or sent before this Unix time has landed.
CAUGHT_UP = "caught_up_at"
NOTE_SECONDS = 60


def noting_catch_ups(
    poll: Callable[[], Iterable[Batch]], is_behind: Callable[[], bool], store: Sink
) -> Callable[[], Iterator[Batch]]:
    noted_at = 0.0

    def poll_and_note() -> Iterator[Batch]:
        nonlocal noted_at
        began_at = time.time()
        yield from poll()
        if abs(began_at - noted_at) > NOTE_SECONDS and not is_behind():
            store.write(Batch(checkpoints={CAUGHT_UP: str(began_at)}))
            noted_at = began_at

    return poll_and_note
