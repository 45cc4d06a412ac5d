"""A DAG file's SCRIPT lines, and the debug files that keep scripts' output."""

import posixpath
import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

MAX_FILES = 100

_NODE_WORDS = ("JOB", "NODE", "SUBDAG", "FINAL", "SERVICE", "PROVISIONER")
_SCRIPT = re.compile(
    r"SCRIPT (?:DEFER \S+ \S+ )?(?:DEBUG (?P<debug>\S+) \S+ )?"
    r"(?P<script>PRE|POST) (?P<node>\S+) (?P<command>.+)",
    re.IGNORECASE,
)
_RECORD = re.compile(
    r"\*\*\* Node=(?P<node>\S{1,1000}) Type=(?P<script>\w+) \w+=-?\d+"
    r" Completion=(?P<ended>\d{1,12}) Cmd='(?P<command>.*)\n"
)


class Script(NamedTuple):
    command: str
    debug_file: str | None


class Output(NamedTuple):
    ended: int
    command: str
    text: str


class DagScripts:
    """`read` gives a file's text, or "" if it cannot be had."""

    def __init__(self, path: str, read: Callable[[str], str]) -> None:
        self._read = read
        self._files: set[tuple[str, str]] = set()
        self._scripts: dict[tuple[str, str], Script] = {}
        # Each node's folder, and the name that ALL_NODES has where the node is declared.
        self._nodes: dict[str, tuple[str, str | None]] = {}
        self._add(path, posixpath.dirname(path), "")

    def find(self, node: str, script: str) -> Script | None:
        folder, all_nodes = self._nodes.get(node, ("", None))
        found = self._scripts.get((node, script)) or self._scripts.get((all_nodes or "", script))
        if found and found.debug_file:
            return found._replace(debug_file=posixpath.join(folder, found.debug_file))
        return found

    def _add(self, path: str, folder: str, prefix: str) -> None:
        if (path, prefix) in self._files or len(self._files) >= MAX_FILES:
            return
        self._files.add((path, prefix))
        for words in _lines(self._read(path)):
            keyword, names = (
                words[0].upper(),
                words[2:] if words[0].upper() == "SUBDAG" else words[1:],
            )
            options = [word.upper() for word in names[2:-1]]
            inner = (
                posixpath.join(folder, names[options.index("DIR") + 3])
                if "DIR" in options
                else folder
            )
            if keyword in _NODE_WORDS and names:
                self._nodes[prefix + names[0]] = (
                    inner,
                    None if keyword == "FINAL" else f"{prefix}ALL_NODES",
                )
            elif keyword == "INCLUDE":
                self._add(posixpath.join(folder, names[0]), folder, prefix)
            elif keyword == "SPLICE" and len(names) > 1:
                self._add(posixpath.join(inner, names[1]), inner, f"{prefix}{names[0]}+")
            elif line := _SCRIPT.fullmatch(" ".join(words)):
                node = "ALL_NODES" if line["node"].upper() == "ALL_NODES" else line["node"]
                self._scripts[prefix + node, line["script"].lower()] = Script(
                    line["command"], line["debug"]
                )


def _lines(text: str) -> Iterator[list[str]]:
    lines = (line.split() for line in re.sub(r"\\\r?\n", " ", text).splitlines())
    return (words for words in lines if len(words) > 1)


def outputs(debug_text: str) -> dict[tuple[str, str], list[Output]]:
    """By node and script. Nothing ends a record but the next, which may start in mid-line."""
    headers = list(_RECORD.finditer(debug_text))
    found: dict[tuple[str, str], list[Output]] = {}
    for header, following in zip(headers, [*headers[1:], None], strict=False):
        text = debug_text[header.end() : following.start() if following else None].strip()
        output = Output(int(header["ended"]), header["command"].rstrip().removesuffix("'"), text)
        found.setdefault((header["node"], header["script"].lower()), []).append(output)
    return found
