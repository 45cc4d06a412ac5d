"""The failures that a user can mend. They are here because every package may import this one."""


class ExplainedError(Exception):
    """Its message is one line that names the cause, and needs no traceback."""


class QueryError(ExplainedError):
    """A request that was refused or failed. Its message is one line."""


class StoredOtherwise(ExplainedError):
    """A log or a job is stored under another pool, schedd or zone, and would count twice."""

    def __init__(self, cause: str, remedy: str, twin: tuple[str, str] | None = None) -> None:
        """`twin` is the pool and schedd under which other logs have the job."""
        super().__init__(f"{cause} {remedy}")
        self.cause, self.twin = cause, twin
