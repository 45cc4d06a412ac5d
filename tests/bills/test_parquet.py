"""The export of the views, and what reads it."""

import errno
import os
import re
import shutil

import duckdb
import pyarrow as pa
import pyarrow.dataset
import pytest

from poolwatch.api import sql
from poolwatch.parsers.errors import ExplainedError
from tests.support import CAPTURES, ROOT, load, require
from tests.support.bills import ACCOUNTING, Site, ran


def files(folder):
    return {
        str(path.parent.relative_to(folder)): path.stat().st_ino
        for path in folder.glob("**/*.parquet")
    }


def test_the_files_hold_the_views_in_plain_types(site, tmp_path):
    site.run("export", "parquet", out := tmp_path / "out")
    plain = pa.string(), pa.int32(), pa.int64(), pa.float64(), pa.bool_(), pa.timestamp("us", "UTC")
    for view in "jobs", "runs", "waits", "group_cycles":
        exported = pyarrow.dataset.dataset(out / view).to_table()
        assert [field.name for field in exported.schema if field.type not in plain] == []
        stored = sql(f"from {view}", db=site.db)
        assert exported.num_rows > 0
        assert sorted(map(repr, exported.to_pylist())) == sorted(
            map(repr, stored.cast(exported.schema).to_pylist())
        )
    query = f"select distinct date::varchar from '{out}/runs/*/*.parquet' where pool = 'accounting'"
    assert duckdb.sql(query).fetchall() == [("2026-12-21",)]
    assert site.run("export", "parquet", out).stdout.count(": 0 days written") == 4


def test_only_changed_days_are_written_and_nothing_goes_before_its_replacement(
    db, logs, tmp_path, monkeypatch
):
    for day in 1, 2, 3:
        (logs / f"history.{day}").write_text(
            ran(day, f"2026-03-0{day} 10:00", f"2026-03-0{day} 11:00")
        )
    site, out = Site(load(db, logs), tmp_path), tmp_path / "out"
    site.run("export", "parquet", out)
    before = files(out)
    assert pyarrow.dataset.dataset(out / "group_cycles").to_table()["quota_cores"].to_pylist() == []

    site.run("forget", logs / "history.1", "--yes")
    (logs / "history.1").write_text(ran(4, "2026-03-02 12:00", "2026-03-02 13:00"))
    load(db, logs)

    def full_disk(_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", full_disk)
        with pytest.raises(ExplainedError, match="No space left"):
            site.run("export", "parquet", out)
    assert files(out) == before

    (out / "runs/date=2026-03-03/poolwatch.parquet").write_text("damaged")
    printed = site.run("export", "parquet", out).stdout
    assert "jobs: 1 day written, 1 unchanged, 1 removed." in printed
    assert files(out)["jobs/date=2026-03-03"] == before["jobs/date=2026-03-03"]
    assert not (out / "jobs/date=2026-03-01").exists()
    for view in "jobs", "runs":
        assert sorted(pyarrow.dataset.dataset(out / view).to_table()["cluster_id"].to_pylist()) == [
            2,
            3,
            4,
        ]


def test_other_files_are_not_mixed_with_an_export(site, tmp_path):
    (other := tmp_path / "out/runs/date=2026-03-01/mine.parquet").parent.mkdir(parents=True)
    other.touch()
    with pytest.raises(ExplainedError, match=r"mine\.parquet is no part of an export"):
        site.run("export", "parquet", tmp_path / "out")
    with pytest.raises(ExplainedError, match="is the database's archive"):
        site.run("export", "parquet", f"{site.db}.archive")


def test_spark_reads_the_export_and_the_archive(db, tmp_path):
    pyspark = pytest.importorskip("pyspark.sql", reason="install the extra `spark`")
    require("java", "default-jre-headless")
    site = Site(load(db, CAPTURES / "accounting", zone="America/Chicago"), tmp_path)
    site.run("archive", "--before", "2027-01-01")
    site.run("export", "parquet", tmp_path / "export")
    shutil.copytree(f"{db}.archive", tmp_path / "archive")
    report = site.json("report", "--month", "2026-12", "--timezone", "UTC")
    query = re.search(r"```sql\n(.*?)```", (ROOT / "docs/exports.md").read_text(), re.DOTALL)[1]
    builder = pyspark.SparkSession.builder.master("local[1]").config(
        map={"spark.ui.enabled": "false", "spark.driver.host": "127.0.0.1", "spark.sql.shuffle.partitions": "1",
             "spark.sql.warehouse.dir": str(tmp_path / "warehouse")}
    )  # fmt: skip
    with builder.getOrCreate() as spark:
        used = {
            row.acct_group: row.core_hours
            for row in spark.sql(query.replace("/data/campus", str(tmp_path / "export"))).collect()
        }
        assert used == pytest.approx(
            {row["acct_group"]: row["core_hours"] for row in report["groups"]}
        )
        assert {group: hours * 3600 for group, hours in used.items()} == pytest.approx(ACCOUNTING)
        tables = {f"export/{view}": view for view in ("jobs", "runs", "waits", "group_cycles")}
        tables |= {
            f"archive/{family}": f"stored_{family}" for family in ("jobs", "negotiator", "history")
        }
        for folder, view in tables.items():
            assert (
                len(spark.read.parquet(str(tmp_path / folder)).collect())
                == sql(f"from {view}", db=db).num_rows
                > 0
            )
        ended = (
            spark.read.parquet(str(tmp_path / "archive/history"))
            .selectExpr("max(unix_seconds(time))")
            .first()[0]
        )
        assert ended == 1797832841
