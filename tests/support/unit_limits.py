"""Runs a command under a systemd unit's capabilities and seccomp filters, without systemd.

As a program: unit_limits.py UNIT [DROP-IN...] -- COMMAND...
A call that the unit forbids kills the command, so that none can fail unnoticed.
"""

import ctypes
import errno
import mmap
import os
import socket
import subprocess
import sys
from collections import defaultdict
from functools import cache
from pathlib import Path

# From seccomp.h.
ALLOW, REFUSE, KILL = 0x7FFF0000, 0x00050000 | errno.EPERM, 0x80000000
EQUALS, MASKED_EQUALS = 4, 7


class Comparison(ctypes.Structure):
    _fields_ = (
        ("argument", ctypes.c_uint), ("operator", ctypes.c_int),
        ("first", ctypes.c_uint64), ("second", ctypes.c_uint64),
    )  # fmt: skip


def directives(*files):
    """Each directive's values, in order. An empty one clears those before it."""
    found = defaultdict(list)
    for file in files:
        for line in Path(file).read_text().splitlines():
            name, equals, value = line.partition("=")
            if equals and not name.startswith("#"):
                found[name] = [*found[name], value] if value else []
    return found


def wrapper(*files):
    """What to put before a command. It keeps root's uid, but none of root's powers."""
    unit = directives(*files)

    def only(directive):
        names = " ".join(unit[directive]).lower().split()
        return ",".join(["-all", *(name.replace("cap_", "+") for name in names)])

    return (
        "setpriv", "--securebits", "+noroot", "--bounding-set", only("CapabilityBoundingSet"),
        "--inh-caps", only("AmbientCapabilities"), "--ambient-caps", only("AmbientCapabilities"),
        sys.executable, "-P", __file__, *files, "--",
    )  # fmt: skip


@cache
def _calls(name):
    if not name.startswith("@"):
        return {name}
    listing = subprocess.check_output(["systemd-analyze", "syscall-filter", name], text=True)
    members = (line.strip() for line in listing.splitlines()[1:])
    return set().union(*(_calls(each) for each in members if each and each[0] != "#"))


def _filter_calls(unit):
    allowed = set()
    for value in unit["SystemCallFilter"]:
        named = set().union(*map(_calls, value.lstrip("~").split()))
        allowed = allowed - named if value.startswith("~") else allowed | named
    families = " ".join(unit["RestrictAddressFamilies"]).split()
    only_if = {"socket": [Comparison(0, EQUALS, getattr(socket, name)) for name in families]}
    if unit["MemoryDenyWriteExecute"] == ["yes"]:
        unwritable, inert = (
            Comparison(2, MASKED_EQUALS, bit, 0) for bit in (mmap.PROT_WRITE, mmap.PROT_EXEC)
        )
        only_if |= {"mmap": [unwritable, inert], "mprotect": [inert], "pkey_mprotect": [inert]}
    seccomp = ctypes.CDLL("libseccomp.so.2")
    seccomp.seccomp_init.restype = ctypes.c_void_p
    context = ctypes.c_void_p(seccomp.seccomp_init(KILL))
    for name in allowed:
        # Other architectures' calls are negative.
        if (number := seccomp.seccomp_syscall_resolve_name(name.encode())) >= 0:
            for test in only_if.get(name, [None]):
                condition = (1, ctypes.byref(test)) if test else (0, None)
                assert seccomp.seccomp_rule_add_array(context, ALLOW, number, *condition) == 0
    # SQLite calls this only under root's uid, which a real service does not have.
    fchown = seccomp.seccomp_syscall_resolve_name(b"fchown")
    assert seccomp.seccomp_rule_add_array(context, REFUSE, fchown, 0, None) == 0
    # This also sets NoNewPrivileges.
    assert seccomp.seccomp_load(context) == 0


if __name__ == "__main__":
    split = sys.argv.index("--")
    unit = directives(*sys.argv[1:split])
    os.umask(int(unit["UMask"][-1], 8))
    _filter_calls(unit)
    os.execvp(sys.argv[split + 1], sys.argv[split + 1 :])
