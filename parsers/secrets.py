"""Takes secrets out of text: claim ids, passwords, tokens, and jobs' arguments and environments."""

import json
import re
from typing import Any

MASK = "\N{HORIZONTAL ELLIPSIS}"
_NAMES = r"\w*(?:Args|Arguments|Env|Environment|ClaimIds?|ClaimIdList)|TransferKey"
_SECRET_NAME = re.compile(_NAMES, re.IGNORECASE)
# Every text that `without_secrets` changes has one of these. DuckDB searches for them too.
CLUES = (
    r"with arguments |Create_Process\(|://|>#|Bearer "
    r"|(?i:args|arguments|env|claimid|transferkey)"
)
_CLUE = re.compile(CLUES)
# Stopping at the next URL keeps the search linear.
_IN_URL = r"(?:(?!://)\S)"
# Each keeps its first group, and masks the rest of its match.
_CUTS = [
    re.compile(pattern, re.DOTALL)
    for pattern in (
        # The starter quotes the command line that it could not run, and then says why.
        r"(with arguments )(?:.*(?=: (?:\(errno=|invalid interpreter))|.*)",
        r"(Create_Process\([^,]{0,4096}+,)(?:.*(?=, \.\.\.\) failed)|.*)",
        # A URL's user and password, and its query, where tokens and signatures go.
        rf"(://)(?:[^/\s]{{1,1024}}|[^/\s:]{{1,255}}+:{_IN_URL}{{1,1024}})(?=@(?!sha256:))",
        rf'(://(?:(?![?#]){_IN_URL})*+[?#])[^\s"]+',
        r"(\bBearer )[\w.~+/=-]{8,}",
        r"(>#\d+#\d+#)[^\s\[]*+(?:\[[^\]]*+\]?\w*)?",
        rf"((?:Changing|Setting) job attribute (?i:{_NAMES}) )[^\n]*",
        # An attribute of a damaged ad, in text, JSON or XML.
        rf"""((?:(?<![^\n])[ \t]*+"?|<a n=")(?i:{_NAMES})(?: = |": |">))[^\n]*""",
    )
]
# A claim id is <address>#start#number#[options]secret, and the secret is hexadecimal. Damage can
# cut it anywhere, so a piece is also known by what stands beside it, or by its looks alone.
_CLAIM_ID = re.compile(
    r"(?<=#)\d++#\d++#\S*"
    r'|(?<=";\])[0-9a-f]++'
    r"|(?<![0-9a-f])(?:"
    r"[0-9a-f]++(?=\) and Global)"
    r"|[0-9a-f]{16,}+"
    r"|(?=\d*+[a-f])(?=[a-f]*+\d)[0-9a-f]{8,}+"
    r")"
)


def is_secret(attribute: str) -> bool:
    return _SECRET_NAME.fullmatch(attribute) is not None


def without_secrets(text: str) -> str:
    if _CLUE.search(text):
        for cut in _CUTS:
            text = cut.sub(rf"\g<1>{MASK}", text)
    return text


def without_claim_ids(text: str) -> str:
    """For a daemon's log or a damaged record. It also takes whatever looks like a piece of one."""
    return _CLAIM_ID.sub(MASK, text)


def cleaned(value: Any) -> Any:
    """An ad, or any other value of JSON's kind, without secrets."""
    match value:
        case str():
            return without_secrets(value)
        case list():
            return [cleaned(item) for item in value]
        # An update (033) names its attribute in a value.
        case {"Attribute": str(name)} if _SECRET_NAME.fullmatch(name):
            return dict.fromkeys(value, MASK) | {"Attribute": name}
        case dict():
            return {
                name: MASK if _SECRET_NAME.fullmatch(name) else cleaned(item)
                for name, item in value.items()
            }
    return value


def cleaned_json(text: str) -> str:
    """JSON stays JSON, and is only written anew if it held a secret."""
    try:
        value = json.loads(text)
        clean = cleaned(value)
    except (ValueError, RecursionError):
        return without_secrets(text)
    return text if clean == value else json.dumps(clean, ensure_ascii=False)
