"""Reads a file of HTCondor's configuration, with HTCondor's own library."""

import json
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

from poolwatch.parsers.errors import ExplainedError

MOST_BYTES = 4 * 1024 * 1024
_ASSIGNED = re.compile(r"^[ \t]*([A-Za-z_][\w.-]*)[ \t]*@?=", re.MULTILINE)
_COMMENT = re.compile(r"(?m)^[ \t]*#.*")
_CONTINUED = re.compile(r"(?m)^(?:.*\\[ \t]*\n(?:#\n)*)+.*")
_INCLUDE = re.compile(r"(?im)^[ \t]*@?include\b[^=\n]*:")
# These lines name further files, or assign a knob whose name only a macro gives.
_LOCAL_FILES = re.compile(r"(?im)^(?:.*LOCAL_(?:ROOT_)?CONFIG_(?:FILE|DIR)\b|[ \t]*[\w.]*\$).*")
# The library reads its configuration once, as it loads, and exits if that is bad.
_PRINT_VALUES = """
import json, sys, htcondor2
print(json.dumps({name: htcondor2.param.get(name) for name in json.load(sys.stdin)}))
"""
# A daemon's name before a knob that this daemon reads.
_DAEMONS = re.compile(r"(?i)NEGOTIATOR\.|(?:SCHEDD|STARTD)\.(?!GROUP_|NEGOTIATOR_|\w*PRIO)")


def knobs_in(paths: Sequence[Path], groups: Sequence[str]) -> dict[str, str]:
    """Those that the files assign, with their macros expanded. Nothing else is read or run.

    The files may add to the pool's present `groups` with $(GROUP_NAMES).
    """
    if not paths:
        return {}
    text, files = "\n".join(map(_text_of, paths)), " and ".join(map(str, paths))
    names = list(dict.fromkeys(_ASSIGNED.findall(text)))
    with tempfile.NamedTemporaryFile("w", encoding="utf-8") as plain:
        present = " ".join(name for name in groups if re.fullmatch(r"[\w.-]+", name))
        plain.write(f"GROUP_NAMES = {present}\n{_LOCAL_FILES.sub('', text)}\n")
        plain.flush()
        done = subprocess.run(
            [sys.executable, "-P", "-c", _PRINT_VALUES], input=json.dumps(names), text=True,
            capture_output=True, env={**_python_variables(), "CONDOR_CONFIG": plain.name},
        )  # fmt: skip
    if done.returncode:
        line = re.search(r"(?i)line (\d+)", done.stderr + done.stdout)
        where = f", at line {int(line[1]) - 1}" if line else ""
        raise ExplainedError(f"HTCondor cannot read {files}{where}")
    values = json.loads(done.stdout)
    # A daemon's own value comes last, and so counts.
    in_order = sorted(names, key=lambda name: bool(_DAEMONS.match(name)))
    return {_DAEMONS.sub("", n, 1): str(values[n]) for n in in_order if values[n] is not None}


def _text_of(path: Path) -> str:
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        text = file.read(MOST_BYTES + 1)
    is_too_long, text = len(text) > MOST_BYTES, _CONTINUED.sub(_joined, _COMMENT.sub("#", text))
    if _INCLUDE.search(text):
        raise ExplainedError(f"{path} includes others; give each file its own --condor-config")
    if is_too_long or not _ASSIGNED.search(text):
        raise ExplainedError(f"{path} is no configuration: lines of KNOB = value, up to 4 MiB")
    return text


def _joined(lines: re.Match[str]) -> str:
    """Blank lines take the place of the others, so that the lines' numbers stay."""
    return re.sub(r"\\[ \t]*\n(?:#\n)*[ \t]*", "", lines[0]) + "\n" * lines[0].count("\n")


def _python_variables() -> dict[str, str]:
    return {name: value for name, value in os.environ.items() if name.startswith(("PYTHON", "LD_"))}
