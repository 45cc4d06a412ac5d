"""Makes tables cheap to send between processes."""

import copyreg
from typing import Any

import pyarrow as pa

_OPTIONS = pa.ipc.IpcWriteOptions(compression="lz4", use_threads=False)


def compress_tables() -> None:
    """Most of a table is nulls and repeats, and on its way it is copied four times."""
    copyreg.pickle(pa.Table, _packed)


def _packed(table: pa.Table) -> tuple[Any, ...]:
    sink = pa.BufferOutputStream()
    with pa.ipc.new_stream(sink, table.schema, options=_OPTIONS) as stream:
        stream.write_table(table)
    return _unpacked, (sink.getvalue(),)


def _unpacked(data: pa.Buffer) -> pa.Table:
    return pa.ipc.open_stream(data, options=pa.ipc.IpcReadOptions(use_threads=False)).read_all()
