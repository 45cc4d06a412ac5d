"""What the web server asks of the database for one page."""

from typing import Literal

from pydantic import BaseModel

from poolwatch.answers.period import Period

Topic = Literal[
    "overview", "search", "job", "user", "group", "machine", "dags", "dag", "report", "pool",
    "requests", "groups", "users", "machines",
]  # fmt: skip


class Viewer(BaseModel):
    """Without any of these, a viewer sees nothing."""

    login: str | None = None
    is_admin: bool = False
    leads: list[str] = []


class Question(BaseModel):
    topic: Topic
    viewer: Viewer
    zone: str
    name: str = ""
    # Whose own report is wanted.
    user: str | None = None
    pool: str | None = None
    schedd: str | None = None
    # Without a period, a page covers the last `seconds` in which its subject has data.
    period: Period | None = None
    seconds: int | None = None
    # Narrows the page to one rule, one state of jobs or DAGs, or one run of a DAG.
    only: str | None = None
    # The page of each list that is not at its first.
    pages: dict[str, int] = {}
