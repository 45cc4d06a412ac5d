"""What to do about a hold."""

import re
import tomllib

from poolwatch.answers.wording import Reader
from poolwatch.queries.statements import ROOT, Row

ADVICE = tomllib.loads((ROOT / "holds.toml").read_text(encoding="utf-8"))["holds"]
_OTHERWISE = {"step": "Mend what the reason says."}


def first_step(hold: Row, reader: Reader) -> str:
    """`hold` has its `code`, `subcode` and `reason`."""
    advice = next((each for each in ADVICE if _fits(each, hold)), _OTHERWISE)
    return str(advice["step"] if reader.is_admin else advice.get("for_user", advice["step"]))


def _fits(advice: Row, hold: Row) -> bool:
    if hold["code"] not in advice["codes"]:
        return False
    has_words = "words" in advice and re.search(advice["words"], hold["reason"] or "")
    return "words" not in advice or bool(has_words) or hold["subcode"] in advice.get("subcodes", ())
