"""The fold fills columns by their names, so a renamed field must not leave one empty in silence."""

from poolwatch.database.opening import open_for_writing
from poolwatch.database.refresher import Refresher
from poolwatch.ingest.batch import Batch
from poolwatch.ingest.store.writer import Store
from tests.support import jobs, load, parse

ID = "pool schedd cluster_id proc_id"
OF_JOB = f"{ID} by_admin_logs job_id owner"
# For each table: what the fold calls it, and the columns that SQL fills.
TABLES = {
    "derived_jobs": ("jobs", f"{ID} negotiated_as is_from_census queued_request"),
    "derived_job_spans": ("spans", ID),
    "derived_job_steps": ("steps", OF_JOB),
    "derived_runs": ("runs", f"{OF_JOB} acct_group began_at last_known_at slot_taken_at is_on_dynamic_slot"),
    "derived_waits": ("waits", f"{OF_JOB} acct_group submitter began_at last_known_at is_from_census request_cpus request_memory_mb request_gpus"),
    "derived_disbelieved": ("disbelieved", ID),
    "derived_surplus_copies": ("surplus", ID),
}  # fmt: skip


def test_the_fold_fills_every_column_that_sql_does_not(db, logs):
    with open_for_writing(load(db, logs)) as connection:
        Store(connection, Refresher(connection)).write(Batch(parse(jobs(1))))
        for table, (name, by_sql) in TABLES.items():
            stored, folded = (connection.table(each).columns for each in (table, f"folded_{name}"))
            assert (table, set(stored) - set(folded)) == (table, set(by_sql.split()))
