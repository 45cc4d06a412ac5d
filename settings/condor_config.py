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
_INCLUDE = re.compile(r"(?im)^[ \t]*@?include\b[^=\n]*:")
_LOCAL_FILES = re.compile(r"(?im)^.*LOCAL_(?:ROOT_)?CONFIG_(?:FILE|DIR)\b.*")
# The library reads its configuration once, as it loads, and exits if that is bad.
_PRINT_VALUES = """
import json, sys, htcondor2
print(json.dumps({name: htcondor2.param.get(name) for name in json.load(sys.stdin)}))
"""
_DAEMONS = re.compile(r"(?i)(?:NEGOTIATOR|SCHEDD|STARTD)\.")


def knobs_in(paths: Sequence[Path]) -> dict[str, str]:
    """Those that the files assign, with their macros expanded. Nothing else is read or run."""
    if not paths:
        return {}
    text, files = "\n".join(map(_text_of, paths)), " and ".join(map(str, paths))
    names = list(dict.fromkeys(_ASSIGNED.findall(text)))
    with tempfile.NamedTemporaryFile("w", encoding="utf-8") as plain:
        plain.write(_LOCAL_FILES.sub("", text) + "\n")
        plain.flush()
        done = subprocess.run(
            [sys.executable, "-P", "-c", _PRINT_VALUES], input=json.dumps(names), text=True,
            capture_output=True, env={**_python_variables(), "CONDOR_CONFIG": plain.name},
        )  # fmt: skip
    if done.returncode:
        line = re.search(r"(?i)line \d+", done.stderr + done.stdout)
        raise ExplainedError(f"HTCondor cannot read {files}" + (f", at {line[0]}" if line else ""))
    values = json.loads(done.stdout)
    # A daemon's own value comes last, and so counts.
    in_order = sorted(names, key=lambda name: bool(_DAEMONS.match(name)))
    return {_DAEMONS.sub("", n, 1): str(values[n]) for n in in_order if values[n] is not None}


def _text_of(path: Path) -> str:
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        text = file.read(MOST_BYTES + 1)
    if len(text) > MOST_BYTES or not _ASSIGNED.search(text):
        raise ExplainedError(f"{path} is no configuration: lines of KNOB = value, up to 4 MiB")
    if _INCLUDE.search(text):
        raise ExplainedError(f"{path} includes others; give each file its own --condor-config")
    return text


def _python_variables() -> dict[str, str]:
    return {name: value for name, value in os.environ.items() if name.startswith(("PYTHON", "LD_"))}
