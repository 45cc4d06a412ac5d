"""What warm_start.py's processes have behind them: imports, validators and parsed SQL."""

import gc
from importlib import import_module

import duckdb

from poolwatch.database import catalogue
from poolwatch.parsers.events import EVENT
from poolwatch.queries import statements

_COMMANDS = (
    "accounts archiving billing consuming diagnosing dictionary forgetting loading pricing reading"
    " replaying reporting running shipping"
)
for name in (
    *(f"cli.{command}" for command in _COMMANDS.split()),
    *("answers.documents", "database.folds.jobs", "database.folds.verdicts", "service.routes"),
):
    import_module(f"poolwatch.{name}")
for name in "typer._adapters", "pyarrow.dataset":
    import_module(name)
EVENT.rebuild()
catalogue._tables_fingerprint()
# A process that forks must have no threads left.
with duckdb.connect(config={"threads": 1}) as session:
    for folder in "derived", "lookups", "metrics", "report", "rules", "stories":
        for path in (statements.ROOT / folder).rglob("*.sql"):
            statements._parsed(session, str(path.relative_to(statements.ROOT).with_suffix("")))
gc.freeze()
