"""Takes claim ids out of text. Whoever has one can run jobs on its slot."""

import re

MASK = "\N{HORIZONTAL ELLIPSIS}"
# A claim id is <address>#start#number#[options]secret, and the secret is hexadecimal. Damage can
# cut it anywhere, so a piece is also known by what stands beside it, or by its looks alone.
_SECRET = re.compile(
    r"(?<=#)\d++#\d++#\S*"
    r'|(?<=";\])[0-9a-f]++'
    r"|(?<![0-9a-f])(?:"
    r"[0-9a-f]++(?=\) and Global)"
    r"|[0-9a-f]{16,}+"
    r"|(?=\d*+[a-f])(?=[a-f]*+\d)[0-9a-f]{8,}+"
    r")"
)


def without_claim_ids(text: str) -> str:
    return _SECRET.sub(MASK, text)
