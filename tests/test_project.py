"""The package installs and works away from the checkout, and the docs keep up with the code."""

import os
import re
import shutil
import subprocess
import sys

import duckdb
import pytest
import typer.main

from poolwatch.cli.main import app
from poolwatch.ingest.store import schema
from poolwatch.parsers.events import EVENT, FAMILIES, MODELS, family_of
from poolwatch.settings.site import Settings
from tests.support import CAPTURES, ROOT, generated_docs, load, rows


def page(name):
    return (ROOT / "docs" / name).read_text()


def test_the_wheel_works_outside_the_checkout(tmp_path):
    ignored = shutil.ignore_patterns(".*", "build", "*.egg-info", "examples", "*.duckdb")
    source, site = shutil.copytree(ROOT, tmp_path / "source", ignore=ignored), tmp_path / "site"
    subprocess.run(
        [sys.executable, "-m", "pip", "install", "-q", "--no-deps", "--target", site, source],
        check=True,
    )
    # Without `site`, Python sees the dependencies but not the editable install.
    environment = os.environ | {
        "PYTHONPATH": f"{site}{os.pathsep}{os.path.dirname(duckdb.__path__[0])}"
    }
    for arguments in (
        ["load", CAPTURES / "starvation", "--timezone", "UTC"],
        ["sql"],
        ["report"],
        ["metrics"],
    ):
        command = [sys.executable, "-S", site / "bin/poolwatch", *arguments]
        printed = subprocess.check_output(command, cwd=site, env=environment, text=True)
    assert 'htcondor_group_starvation_seconds{group="group_other",pool="default"} 205.0' in printed


@pytest.mark.parametrize("name", generated_docs.PAGES)
def test_generated_pages_are_current(name):
    assert page(name) == generated_docs.PAGES[name](), "run `make docs`"


@pytest.mark.parametrize("family", FAMILIES)
def test_every_field_has_a_column_and_every_column_a_field(family):
    models = [model for model in MODELS.values() if family_of(model) == family]
    fields = {name for model in models for name in model.model_fields}
    with duckdb.connect() as connection:
        schema.migrate(connection)
        assert set(connection.table(f"raw_{family}").columns) == fields - {"schema_version"}


def test_every_command_flag_and_setting_is_documented():
    commands = typer.main.get_command(app).commands
    exports = {f"export {name}": each for name, each in commands["export"].commands.items()}
    for name, command in (commands | exports).items():
        assert command.help
        assert f"`poolwatch {name}" in page("commands.md")
        for flag in (
            flag for parameter in command.params for flag in parameter.opts if flag[0] == "-"
        ):
            assert flag in page("commands.md"), flag
    assert [name for name in Settings.model_fields if f"`{name}`" not in page("commands.md")] == []


def test_every_view_is_documented(db, logs):
    views = rows(load(db, logs), "select view_name from duckdb_views() where not internal")
    assert [name for (name,) in views if f"`{name}`" not in page("sql.md") + page("views.md")] == []


def test_every_metric_is_documented():
    source = "".join(
        path.read_text()
        for path in (*ROOT.glob("service/*.py"), *ROOT.glob("queries/metrics/*.py"))
    )
    names = re.findall(r'"((?:htcondor|poolwatch)_\w+)"', source)
    assert len(names) > 10
    assert [name for name in names if f"`{name}" not in page("metrics.md")] == []


def test_every_kind_of_event_is_documented():
    kinds = EVENT.json_schema()["discriminator"]["mapping"]
    assert [kind for kind in kinds if f"`{kind}`" not in page("events.md")] == []


def test_no_test_module_is_imported():
    """What two tests share belongs in tests/support."""
    imports_a_test = re.compile(r"^\s*(from|import) (tests|\.).*\btest_", re.MULTILINE)
    files = *ROOT.glob("tests/**/*.py"), *ROOT.glob("benchmarks/*.py")
    assert [file for file in files if imports_a_test.search(file.read_text())] == []
