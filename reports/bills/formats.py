"""A bill's document as HTML, CSV and JSON."""

import json
import re
from datetime import datetime
from zoneinfo import ZoneInfo

from poolwatch.queries.statements import Row
from poolwatch.reports.bills.document import QUANTITY_DECIMALS
from poolwatch.reports.page import template
from poolwatch.reports.tables import csv_line

_UNITS = {
    "core_hour": "core-hours",
    "gpu_hour": "GPU-hours",
    "memory_gb_hour": "GB-hours of memory",
}
_COLUMNS = (
    "bill", "status", "acct_group", "kind", "period_start", "period_end", "pool", "owner",
    "resource", "quantity", "rate", "amount", "currency",
)  # fmt: skip


def as_html(bill: Row) -> str:
    lines = [line for group in bill["groups"] for line in group["lines"]]
    return template("bill.html").render(
        bill,
        units=_UNITS,
        made_at=datetime.now(ZoneInfo(bill["period"]["timezone"])).isoformat(),
        css_text=_css_text,
        several_pools=len({line["pool"] for line in lines}) > 1,
        # Enough for a reader to check an amount to the cent.
        quantity_decimals=3 if all(line["rate"] < 10 for line in lines) else QUANTITY_DECIMALS,
    )


def _css_text(text: str) -> str:
    """Within a string of a style sheet, no character of this can end the string or the sheet."""
    return re.sub(r"[^\w ,./-]", lambda found: f"\\{ord(found[0]):06x} ", text)


def as_csv(bill: Row) -> str:
    """Only lines, so that the sum of a column counts nothing twice."""
    status = "closed" if bill["closed"] else "overview" if bill["overlaps"] else "open"
    status = "void" if bill["voided_at"] else status
    rows = (
        {"bill": bill["period"]["label"], "status": status, "acct_group": group["acct_group"]}
        | {"period_start": line["period"]["start"], "period_end": line["period"]["end"]}
        | line
        for group in bill["groups"]
        for line in group["lines"]
    )
    table = [list(_COLUMNS), *([row[column] for column in _COLUMNS] for row in rows)]
    return "".join(map(csv_line, table))


def as_json(bill: Row) -> str:
    return json.dumps(bill, indent=1, default=lambda decimal: f"{decimal:f}") + "\n"
