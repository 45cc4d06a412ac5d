"""Adds to the start of a DAG what only its files can tell: its nodes, and what each waits for."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import product
from pathlib import Path

from poolwatch.ingest.follow.finder import Source
from poolwatch.ingest.follow.reader import Reader
from poolwatch.ingest.follow.script_details import DAG_BYTES, Allowance, owners_guard
from poolwatch.parsers.core.base import Fields
from poolwatch.parsers.dagman.dag_files import DagFiles
from poolwatch.parsers.dagman.outline import Outline, outline_of
from poolwatch.parsers.events import EVENT, Event
from poolwatch.parsers.events.dagman import DagEvent, DagProgress
from poolwatch.parsers.ids import event_id

# A longer list of names is divided, so that every event fits in a message.
MAX_LIST_CHARACTERS = 64 * 1024
MAX_NAME_CHARACTERS = 1000
# Nothing else is read meanwhile, so a larger DAG gets no outline.
MAX_LINKS, MAX_TEXT_CHARACTERS = 200_000, 32 * 1024 * 1024


class DagOutlines:
    def __init__(self, dag_roots: Sequence[Path]) -> None:
        self._roots = tuple(root.resolve() for root in dag_roots)

    def __call__(self, events: list[Event], reader: Reader, source: Source) -> list[Event]:
        state = reader.position.state.dagman
        starts = {
            state.submission_at(e.source_offset).offset: e
            for e in events
            if type(e) is DagProgress and e.kind == "dag_parsed"
        }
        found: list[Event] = []
        for start in starts.values():
            read = Allowance(owners_guard(reader, source, self._roots), DAG_BYTES).read
            run = state.submission_at(start.source_offset)
            outline = outline_of(DagFiles(reader.file.path, run, read))
            if outline and outline.fits(start.total_nodes, start.done_nodes):
                found += _events(start, outline)
        return found


def _events(start: DagProgress, outline: Outline) -> list[Event]:
    common = start.model_dump(include=set(DagEvent.model_fields) - {"id"})
    names = *outline.nodes, *outline.premarked
    if len(outline.links) > MAX_LINKS or any(len(name) > MAX_NAME_CHARACTERS for name in names):
        return []
    events: dict[str, Event] = {}
    characters = 0
    for fields in _fields(outline):
        said = "\n".join(map(str, fields.values()))
        if (characters := characters + len(said)) > MAX_TEXT_CHARACTERS:
            return []
        key = event_id(f"outline {start.id} {said}")
        events[key] = EVENT.validate_python(common | fields | {"id": key})
    return list(events.values())


def _fields(outline: Outline) -> Iterator[Fields]:
    for text in _lists(outline.nodes):
        yield {"kind": "nodes_declared", "text": text}
    for text in _lists(sorted(outline.premarked)):
        yield {"kind": "nodes_premarked", "text": text}
    for link in outline.links:
        for parents, children in product(_lists(link.parents), _lists(link.children)):
            yield {
                "kind": "nodes_linked",
                "parents": parents,
                "children": children,
                "weak": link.weak,
            }


def _lists(names: Iterable[str]) -> Iterator[str]:
    piece: list[str] = []
    characters = 0
    for name in names:
        piece.append(name)
        if (characters := characters + len(name) + 1) >= MAX_LIST_CHARACTERS:
            yield " ".join(piece)
            piece, characters = [], 0
    if piece:
        yield " ".join(piece)
