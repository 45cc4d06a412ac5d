"""A query's result in each output format."""

import csv
import io
import json
import math
from collections.abc import Iterator
from datetime import date, datetime, time, tzinfo
from decimal import Decimal
from typing import Any

import pyarrow as pa
from rich.cells import cell_len

from poolwatch.reports.escaping import escaped

# A spreadsheet would run a cell that starts with one of these.
_FORMULA_SIGNS = ("=", "+", "-", "@", "\t", "\r")


def as_table(table: pa.Table, zone: tzinfo) -> Iterator[str]:
    rows = [[escaped(_text(value, "NULL")) for value in row] for row in _rows(table, zone)]
    header = [escaped(name) for name in table.column_names]
    widths = [max(map(cell_len, column)) for column in zip(header, *rows, strict=True)]
    numeric = [_is_number(field.type) for field in table.schema]
    for row in (header, ["-" * width for width in widths], *rows):
        cells = []
        for cell, width, is_number in zip(row, widths, numeric, strict=True):
            padding = " " * (width - cell_len(cell))
            cells.append(padding + cell if is_number else cell + padding)
        yield "  ".join(cells).rstrip() + "\n"


def as_csv(table: pa.Table, zone: tzinfo) -> Iterator[str]:
    yield csv_line(table.column_names)
    yield from map(csv_line, _rows(table, zone))


def as_json(table: pa.Table, zone: tzinfo) -> Iterator[str]:
    names = _distinct(table.column_names)
    yield "["
    for index, row in enumerate(_rows(table, zone)):
        yield ("\n" if index == 0 else ",\n") + json.dumps(dict(zip(names, row, strict=True)))
    yield "\n]\n"


def csv_line(row: list[Any]) -> str:
    def cell(value: Any) -> str:
        is_risky = isinstance(value, str) and value.lstrip(" ").startswith(_FORMULA_SIGNS)
        text = f"'{value}" if is_risky else _text(value, "")
        return "\n".join(map(escaped, text.split("\n")))

    line = io.StringIO()
    csv.writer(line, lineterminator="\n").writerow(map(cell, row))
    return line.getvalue()


def _rows(table: pa.Table, zone: tzinfo) -> Iterator[list[Any]]:
    for batch in table.to_batches():
        for row in zip(*(column.to_pylist() for column in batch.columns), strict=True):
            yield [_plain(value, zone) for value in row]


def _plain(value: Any, zone: tzinfo) -> Any:
    """The value as JSON can hold it."""
    match value:
        case float() if not math.isfinite(value):
            return None
        case None | bool() | int() | float() | str():
            return value
        case Decimal():
            return int(value) if value.as_tuple().exponent == 0 else float(value)
        case datetime() if value.tzinfo:
            return value.astimezone(zone).isoformat().replace("+00:00", "Z")
        case date() | time():
            return value.isoformat()
        case pa.MonthDayNano():
            return (value.months * 30 + value.days) * 86_400 + value.nanoseconds / 1e9
        case dict():
            return {name: _plain(item, zone) for name, item in value.items()}
        case list() | tuple():
            return [_plain(item, zone) for item in value]
    return value.hex() if isinstance(value, bytes) else str(value)


def _text(value: Any, null: str) -> str:
    if value is None:
        return null
    if isinstance(value, Decimal):
        return f"{value:f}"
    return (
        value
        if isinstance(value, str)
        else json.dumps(value, ensure_ascii=False).removesuffix(".0")
    )


def _is_number(kind: pa.DataType) -> bool:
    return pa.types.is_integer(kind) or pa.types.is_floating(kind) or pa.types.is_decimal(kind)


def _distinct(names: list[str]) -> list[str]:
    """An object cannot have a key twice, as a result can have a column."""
    return [f"{name}_{n}" if (n := names[:i].count(name)) else name for i, name in enumerate(names)]
