"""What a job log or a history file says its schedd is called."""

import re
from collections import Counter
from typing import NamedTuple

# In text, JSON and XML. Within a user's string, no line begins and no quote is bare.
_GLOBAL_JOB_ID = re.compile(
    r'(?:^GlobalJobId = "|(?<!\\)"GlobalJobId"(?:: ?"|><s>))([\w.@+-]{1,200})#', re.MULTILINE
)
_SUBMIT_HOST = re.compile(
    r'(?:^000 \(.{1,80} from host: |(?<!\\)"SubmitHost"(?:: ?"|><s>))(\S+)', re.MULTILINE
)
_ALIAS = re.compile(r"[?&;]alias=([\w.-]{1,150})")
# The numbers that end a socket's name change when HTCondor restarts.
_SOCKET = re.compile(r"[?&;]sock=([\w.-]{0,50}?)(?:_?\d+_[0-9a-f]{4}(?:_\d+)?)?[&>]")


class OwnName(NamedTuple):
    name: str
    # A GlobalJobId has the name itself. An address has only what the name usually is.
    is_exact: bool

    def may_be(self, other: "OwnName") -> bool:
        """An address does not show a SCHEDD_NAME, which comes before the host's name."""
        exact, usual = (self, other) if self.is_exact else (other, self)
        host = usual.name.rpartition("@")[2]
        # A schedd that moves between hosts has a name that ends with the @.
        return self.name == other.name or (
            self.is_exact != other.is_exact and exact.name.endswith((f"@{host}", "@"))
        )


def own_name(head: bytes) -> OwnName | None:
    """The commonest in a file's first bytes, since a user can edit the GlobalJobId of one job."""
    text = head.decode(errors="replace")
    names = [OwnName(name, True) for name in _GLOBAL_JOB_ID.findall(text)]
    names = names or addressed_names(head)
    return Counter(names).most_common(1)[0][0] if names else None


def addressed_names(head: bytes) -> list[OwnName]:
    """One for each submission. Several schedds of a host may share a log."""
    return list(filter(None, map(name_at, _SUBMIT_HOST.findall(head.decode(errors="replace")))))


def name_at(address: str) -> OwnName | None:
    """Older versions give only an IP address, which may change and so names nothing."""
    if not (alias := _ALIAS.search(address)):
        return None
    socket = _SOCKET.search(address)
    if socket and socket[1] not in ("", "schedd"):
        return OwnName(f"{socket[1]}@{alias[1]}", False)
    return OwnName(alias[1], False)
