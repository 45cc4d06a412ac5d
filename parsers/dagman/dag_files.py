"""A DAG's files as DAGMan reads them, and the debug files that keep scripts' output.

DAGMan has had two parsers. This accepts what either does.
"""

import posixpath
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import count, islice, pairwise
from typing import NamedTuple

from poolwatch.parsers.core.context import dag_of
from poolwatch.parsers.core.state import Submission

MAX_INCLUDE_DEPTH = 50

_COMMAND = re.compile(
    r"(JOB|NODE|SUBDAG\s+EXTERNAL|FINAL|SERVICE|PROVISIONER|SUBMIT[-_]DESCRIPTION"
    r"|SPLICE|INCLUDE|SCRIPT|(?:WEAK\s+)?PARENT|DONE|CONNECT)\s+(.+)",
    re.IGNORECASE,
)
# ALL_NODES passes over nodes of these types.
_SPECIAL_NODES = "FINAL", "SERVICE", "PROVISIONER"
_SCRIPT = re.compile(
    r"(?:DEFER \S+ \S+ |DEBUG (?P<debug>\S+) \S+ )*"
    r"(?P<script>PRE|POST) (?P<node>\S+) (?P<command>.+)",
    re.IGNORECASE,
)
_WORD = re.compile(r""""(?:\\.|[^"\\])*+"|'(?:\\.|[^'\\])*+'|\S+""")
_MAX_WORDS = 10
_RECORD = re.compile(
    r"\*\*\* Node=(?P<node>\S{1,1000}) Type=(?P<script>\w+) \w+=-?\d+"
    r" Completion=(?P<ended>\d{1,12}) Cmd='(?P<command>.*)\n?"
)


class Script(NamedTuple):
    command: str
    debug_file: str | None


class Output(NamedTuple):
    ended: int
    command: str
    text: str


class _File(NamedTuple):
    path: str
    # The folder from which the paths in the file start.
    folder: str
    # What DAGMan puts before the file's node names, such as "1." for the second DAG file.
    prefix: str


class _Node(NamedTuple):
    folder: str
    # Its place among the declarations, or None if ALL_NODES passes it over.
    order: int | None
    keyword: str = "JOB"


class Link(NamedTuple):
    """Each of the children waits for all of the parents. A name may be that of a splice."""

    parents: list[str]
    children: list[str]
    weak: bool = False


@dataclass
class Scope:
    """A DAG or one splice, with the files that it includes. ALL_NODES reaches no further."""

    unread: list[_File]
    nodes: dict[str, _Node] = field(default_factory=dict)
    splices: dict[str, "Scope"] = field(default_factory=dict)
    # By node and type of script, each with its place among the declarations. The last one wins.
    scripts: dict[tuple[str, str], tuple[int, Script]] = field(default_factory=dict)
    links: list[Link] = field(default_factory=list)
    premarked: set[str] = field(default_factory=set)
    # CONNECT joins splices by pins, which are not followed, so some links are then missing.
    has_pins: bool = False


class DagFiles:
    """The files of the DAG that wrote `log`. `read` gives a file's text, or "" if it cannot."""

    def __init__(self, log: str, submission: Submission, read: Callable[[str], str]) -> None:
        self._submission, self._read, self._order = submission, read, count()
        self._folder = _working_folder(posixpath.dirname(log), submission)
        names = list(submission.dag_files)
        if not (names and submission.outfile_dir):
            # The first DAG file is beside the log, even if both were copied from elsewhere.
            names[:1] = [dag_of(log)]
        is_numbered = len(names) > 1 and submission.numbers_nodes
        self.top = Scope(
            [
                self._file(name, self._folder, f"{number}." if is_numbered else "")
                for number, name in enumerate(names)
            ]
        )

    def find(self, name: str, script: str) -> Script | None:
        """Reads only the splices that the node is in."""
        scope = self.loaded(self.top)
        while name not in scope.nodes and (splice := scope.splices.get(name.partition("+")[0])):
            scope, name = self.loaded(splice), name.partition("+")[2]
        node = scope.nodes.get(name, _Node(self._folder, None))
        lines = [scope.scripts.get((name, script))]
        for_all = scope.scripts.get(("ALL_NODES", script))
        if for_all and node.order is not None and node.order < for_all[0]:
            lines.append(for_all)
        _, found = max(filter(None, lines), default=(0, None))
        if found and found.debug_file:
            return found._replace(debug_file=_join(node.folder, found.debug_file))
        return found

    def rescued(self) -> set[str]:
        """The nodes that the run's rescue file marks as done."""
        name = self._submission.rescue_file
        text = self._read(_join(self._folder, name)) if name else ""
        return {rest for keyword, rest in _commands(text, False) if keyword == "DONE"}

    def _file(self, name: str, folder: str, prefix: str) -> _File:
        path = _join(folder, name)
        return _File(
            path, posixpath.dirname(path) if self._submission.use_dag_dir else folder, prefix
        )

    def loaded(self, scope: Scope) -> Scope:
        while scope.unread:
            self._add(scope, scope.unread.pop(0), ())
        return scope

    def _add(self, scope: Scope, file: _File, included_by: tuple[str, ...]) -> None:
        """Like DAGMan, take a file's nodes first, and then its scripts and includes in order."""
        if file.path in included_by or len(included_by) > MAX_INCLUDE_DEPTH:
            return
        later = []
        for keyword, rest in _commands(self._read(file.path), self._submission.new_parser):
            if keyword in ("SCRIPT", "INCLUDE"):
                later.append((keyword, rest))
            elif keyword.endswith("PARENT"):
                scope.links.append(_link(rest, file.prefix, weak=keyword != "PARENT"))
            elif keyword == "DONE":
                scope.premarked.add(file.prefix + rest)
            elif keyword == "CONNECT":
                scope.has_pins = True
            elif len(words := _words(rest)) > 1:
                self._declare(scope, file, keyword, words)
        for keyword, rest in later:
            if keyword == "INCLUDE":
                included = self._file(_unquoted(_words(rest)[0]), file.folder, file.prefix)
                self._add(scope, included, (*included_by, file.path))
            elif line := _SCRIPT.fullmatch(" ".join(rest.split())):
                is_for_all = line["node"].upper() == "ALL_NODES"
                node = "ALL_NODES" if is_for_all else file.prefix + line["node"]
                script = Script(line["command"], line["debug"])
                scope.scripts[node, line["script"].lower()] = next(self._order), script

    def _declare(self, scope: Scope, file: _File, keyword: str, words: list[str]) -> None:
        name, folder = file.prefix + words[0], file.folder
        for option, value in pairwise(words[2:]):
            if option.upper() == "DIR":
                folder = _join(file.folder, _unquoted(value))
                break
        if keyword == "SPLICE":
            scope.splices[name] = Scope([self._file(_unquoted(words[1]), folder, file.prefix)])
        else:
            order = None if keyword in _SPECIAL_NODES else next(self._order)
            scope.nodes[name] = _Node(folder, order, keyword)
            if len(words) > 2 and words[-1].upper() == "DONE":
                scope.premarked.add(name)


def _link(text: str, prefix: str, *, weak: bool) -> Link:
    words = text.split()
    middle = next((n for n, word in enumerate(words) if word.upper() == "CHILD"), len(words))
    names = [prefix + word for word in words]
    return Link(names[:middle], names[middle + 1 :], weak)


def _working_folder(log_folder: str, submission: Submission) -> str:
    """Where the DAG was submitted from. It is found from the log, as both may have been copied."""
    if not submission.dag_files:
        return log_folder
    first = submission.dag_files[0]
    # The nodes log is by default named as that folder, then the first DAG file, then a suffix.
    named = dag_of(submission.nodes_log).replace("/./", "/")
    original = named.removesuffix(first.replace("/./", "/").removeprefix("./"))
    way_to_log = submission.outfile_dir or posixpath.dirname(first)
    if original.startswith("/") and original != named:
        return _join(log_folder, posixpath.relpath(original, _join(original, way_to_log)))
    if way_to_log.startswith(("/", "..")):
        return log_folder
    return _join(log_folder, posixpath.relpath("/", _join("/", way_to_log)))


def _commands(text: str, new_parser: bool) -> Iterator[tuple[str, str]]:
    """The keyword and the rest of each command that matters here, less any inline description."""
    stripped = map(str.strip, text.split("\n"))
    lines = (line for line in stripped if not line.startswith(("#", "//")))
    if new_parser:
        lines = (line for line in lines if line)
    for line in lines:
        pieces = [line]
        while pieces[-1].endswith("\\"):
            pieces[-1:] = pieces[-1][:-1], next(lines, "")
        if not (command := _COMMAND.fullmatch((" " if new_parser else "").join(pieces).strip())):
            continue
        keyword, rest = command[1].upper(), command[2]
        if keyword != "SCRIPT" and (inline := re.match(r"(\S+)\s+(?:\{|@=(\S+))", rest)):
            end = f"@{inline[2]}" if inline[2] else "}"
            last = next((each for each in lines if each.split(maxsplit=1)[:1] == [end]), end)
            rest = f"{inline[1]} {last}"
        if not keyword.endswith("DESCRIPTION"):
            yield keyword, rest


def _words(text: str) -> list[str]:
    return [word[0] for word in islice(_WORD.finditer(text), _MAX_WORDS)]


def _unquoted(word: str) -> str:
    is_quoted = word[0] in "\"'" and word[0] == word[-1]
    return re.sub(r"\\(.)", r"\1", word[1:-1]) if is_quoted else word


def _join(folder: str, path: str) -> str:
    return posixpath.normpath(posixpath.join(folder, path))


def outputs(debug_text: str) -> dict[tuple[str, str], list[Output]]:
    """By node and script. Nothing ends a record but the next, which may start in mid-line."""
    headers = list(_RECORD.finditer(debug_text))
    found: dict[tuple[str, str], list[Output]] = {}
    for header, following in zip(headers, [*headers[1:], None], strict=False):
        text = debug_text[header.end() : following.start() if following else None].strip()
        output = Output(int(header["ended"]), header["command"].rstrip().removesuffix("'"), text)
        found.setdefault((header["node"], header["script"].lower()), []).append(output)
    return found
