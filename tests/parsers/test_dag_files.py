"""A failed script's command and output, against what DAGMan itself ran and wrote."""

import shutil
from contextlib import closing

import pytest

from poolwatch.ingest.follow import script_details
from poolwatch.ingest.follow.finder import Source
from poolwatch.ingest.follow.follower import Follower, Options
from poolwatch.ingest.follow.log_file import LogFile
from poolwatch.parsers.core.state import Submission
from poolwatch.parsers.dagman.dag_files import DagFiles, outputs
from tests.support import DATA, site

CASES = DATA / "cases/dag-file-syntax"


def events_of(folder):
    with closing(Follower([Source(str(folder), site())], {}, Options())) as follower:
        return [event for batch in follower.to_end() for event in batch.events]


def details(folder):
    return [(e.command, e.text) for e in events_of(folder) if e.kind == "script_detail"]


@pytest.mark.parametrize("case", sorted(CASES.iterdir()), ids=lambda case: case.name)
def test_each_way_to_write_a_dag(case):
    assert details(case) == [("check.sh", "disk full")]


@pytest.mark.parametrize(
    "folder", sorted(DATA.glob("dag-files/*/*")), ids=lambda f: f"{f.parent.name}/{f.name}"
)
def test_every_output_that_dagman_kept_is_found(folder):
    events = events_of(folder)
    found = {e.node: e for e in events if e.kind == "script_detail"}
    assert found.keys() == {e.node for e in events if e.kind == "script_ended"}
    kept = {
        node: (str(file), records[0].text)
        for file in folder.rglob("*.debug")
        for (node, _), records in outputs(file.read_text()).items()
    }
    assert kept
    assert {n: (e.debug_file, e.text) for n, e in found.items() if n != "glued"} == kept


@pytest.mark.parametrize(("version", "end"), [("23.9", "say.sh glued"), ("25.14", "say.sh gl ued")])
def test_only_the_newer_parser_puts_a_space_at_a_continuation(version, end):
    folder = DATA / "dag-files" / version / "syntax"
    [command] = (command for command, text in details(folder) if text is None)
    assert command.endswith(end)
    assert f"POST Script: {command}\n" in (folder / "w.dag.dagman.out").read_text().replace(
        "  ", " "
    )


def test_each_run_in_one_log_has_its_own_folder(logs):
    shutil.copytree(CASES / "from-parent-folder", logs, dirs_exist_ok=True)
    later = (CASES / "control/w.dag.dagman.out").read_text().replace("(2.0.0)", "(4.0.0)")
    with (logs / "dags/w.dag.dagman.out").open("a") as log:
        log.write(later)
    (logs / "dags/a.debug").write_text((logs / "a.debug").read_text().replace("disk", "tape"))
    assert [text for _, text in details(logs)] == ["disk full", "tape full"]


@pytest.mark.parametrize("line", ["SPLICE s{} big.dag\n", "# {}\nINCLUDE big.dag\n"])
def test_the_limit_is_on_all_of_a_dags_files(logs, monkeypatch, line):
    shutil.copytree(CASES / "control", logs, dirs_exist_ok=True)
    (logs / "big.dag").write_text("".join(f"JOB n{n} x.sub\n" for n in range(30_000)))
    with (logs / "w.dag").open("a") as dag:
        dag.writelines(map(line.format, range(5000)))
    sizes, read = [], LogFile.read

    def counting(file, offset, size):
        data = read(file, offset, size)
        sizes.append(len(data) * file.path.endswith(".dag"))
        return data

    monkeypatch.setattr(LogFile, "read", counting)
    monkeypatch.setattr(script_details, "DAG_BYTES", 2_000_000)
    assert details(logs) == [("check.sh", "disk full")]
    # Looking for logs reads the head of each file too.
    assert sum(sizes) < 2_000_000 + 2 * 65_536


def test_circles_of_includes_end():
    files = {
        "/d/top.dag": "include more.dag\nFINAL end x.sub\nscript debug all.txt ALL post all_nodes check.sh $NODE\n",
        "/d/more.dag": "JOB a a.sub DIR work\nINCLUDE more.dag\nINCLUDE top.dag\nSPLICE s top.dag\n",
    }
    scripts = DagFiles("/d/top.dag.dagman.out", Submission(), lambda path: files.get(path, ""))
    for node in "a", "s+s+a":
        assert scripts.find(node, "post") == ("check.sh $NODE", "/d/work/all.txt")
    assert scripts.find("end", "post") is scripts.find("a", "pre") is None


def test_a_debug_record_can_start_in_mid_line():
    debug = "*** Node=a Type=POST ExitCode=1 Completion=5 Cmd='x 'y''\nno newline*** Node=a Type=POST Signal=9 Completion=6 Cmd='x'\n"
    assert outputs(debug) == {("a", "post"): [(5, "x 'y'", "no newline"), (6, "x", "")]}
