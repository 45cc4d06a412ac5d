"""Gives the cause of each stop that a daemon's log tells of."""

import duckdb

from poolwatch.database.folds.tables import fill
from poolwatch.model.jobs.stops import noticed_cause
from poolwatch.queries.statements import statement


def fold(session: duckdb.DuckDBPyConnection) -> None:
    lines = session.execute(statement("derived/folds/stop_lines")).fetchall()
    fill(session, "folded_stops", [(line, noticed_cause(*said)) for line, *said in lines])
