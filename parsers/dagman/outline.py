"""A DAG's nodes and what each waits for, with its splices written out."""

from dataclasses import dataclass, field

from poolwatch.parsers.dagman.dag_files import MAX_INCLUDE_DEPTH, DagFiles, Link, Scope

# A few lines that name large splices can stand for any number of names.
MAX_CHARACTERS = 16 * 1024 * 1024


class _UnknownOutlineError(Exception):
    pass


@dataclass
class Outline:
    nodes: list[str] = field(default_factory=list)
    premarked: set[str] = field(default_factory=set)
    links: list[Link] = field(default_factory=list)
    characters: int = 0

    def fits(self, nodes: int, done: int) -> bool:
        """Whether DAGMan counted the same. If not, the files were edited since, or are missing.

        DAGMan may add a node of its own to join many parents to many children.
        """
        joins = sum(len(link.parents) > 1 and len(link.children) > 1 for link in self.links)
        return 0 <= nodes - len(self.nodes) <= joins and done == len(self.premarked)


def outline_of(files: DagFiles) -> Outline | None:
    outline = Outline(premarked=files.rescued())
    try:
        _add(outline, files, files.top, "", 0)
    except _UnknownOutlineError:
        return None
    if final := [name for name, node in files.top.nodes.items() if node.keyword == "FINAL"]:
        outline.links.append(Link([n for n in outline.nodes if n != final[0]], final[:1], True))
    return outline


def _add(outline: Outline, files: DagFiles, scope: Scope, prefix: str, depth: int) -> Link:
    """Gives the scope's nodes that have no children, as parents, and those that have no parents."""
    if depth > MAX_INCLUDE_DEPTH or files.loaded(scope).has_pins:
        raise _UnknownOutlineError
    first_node, first_link = len(outline.nodes), len(outline.links)
    ends = {
        name: _add(outline, files, splice, f"{prefix}{name}+", depth + 1)
        for name, splice in scope.splices.items()
    }
    for name, node in scope.nodes.items():
        # DAGMan leaves SERVICE nodes out of its counts.
        if node.keyword != "SERVICE":
            own = _counted(outline, [prefix + name])
            ends[name] = Link(own, own)
            outline.nodes += own
    outline.premarked.update(*(_counted(outline, [prefix + name]) for name in scope.premarked))
    for link in scope.links:
        if not ends.keys() >= {*link.parents, *link.children}:
            raise _UnknownOutlineError
        parents = [n for name in link.parents for n in _counted(outline, ends[name].parents)]
        children = [n for name in link.children for n in _counted(outline, ends[name].children)]
        outline.links.append(Link(parents, children, link.weak))
    nodes, links = outline.nodes[first_node:], outline.links[first_link:]
    with_children = {name for link in links for name in link.parents}
    with_parents = {name for link in links for name in link.children}
    return Link(
        [name for name in nodes if name not in with_children],
        [name for name in nodes if name not in with_parents],
    )


def _counted(outline: Outline, names: list[str]) -> list[str]:
    outline.characters += sum(map(len, names)) + len(names)
    if outline.characters > MAX_CHARACTERS:
        raise _UnknownOutlineError
    return names
