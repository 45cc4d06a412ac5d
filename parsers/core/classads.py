"""ClassAds in the three encodings that job event logs use."""

import re
from typing import Any
from xml.etree import ElementTree

from pydantic_core import from_json

MAX_DEPTH = 16

Ad = dict[str, Any]

_WORDS = {"true": True, "false": False, "undefined": None}
_INTEGER = re.compile(r"-?\d{1,18}")
_REAL = re.compile(r"-?\d{1,30}\.\d*(?:[eE][+-]?\d\d?)?")
_STRING = re.compile(r'"((?:\\"|[^"])*)"')
_STRUCTURE = re.compile(r'"(?:\\"|[^"])*+"?|[\[\]{}();,]')
_CONTROL = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f]")
_EXPRESSION = re.compile(r"/Expr\((.*)\)/", re.DOTALL)
_NEXT_BRACE = re.compile(rb'(?:[^"{}]++|"(?:[^"\\\n]++|\\.)*+"?)*+([{}]|\Z)')


def literal(text: str, depth: int = 0) -> Any:
    """The value of a literal. An expression stays text."""
    if string := _STRING.fullmatch(text):
        # As in HTCondor's reader, a backslash escapes only a quote.
        return string[1].replace('\\"', '"')
    if _INTEGER.fullmatch(text):
        return int(text)
    if _REAL.fullmatch(text):
        return float(text)
    if text[:1] + text[-1:] == "[]":
        pairs = (item.partition("=") for item in _items(text, ";", depth))
        return {name.strip(): literal(value.strip(), depth + 1) for name, _, value in pairs}
    if text[:1] + text[-1:] == "{}":
        return [literal(item, depth + 1) for item in _items(text, ",", depth)]
    return _WORDS.get(text.lower(), text)


def is_string(text: str) -> bool:
    return _STRING.fullmatch(text) is not None


def _items(bracketed: str, separator: str, depth: int) -> list[str]:
    _check_depth(depth)
    inside, items, start, nesting = bracketed[1:-1], [], 0, 0
    for token in _STRUCTURE.finditer(inside):
        nesting += (token[0] in "[{(") - (token[0] in "]})")
        if token[0] == separator and not nesting:
            items.append(inside[start : token.start()])
            start = token.end()
    return [item.strip() for item in (*items, inside[start:]) if item.strip()]


def json_ad(text: str) -> Ad:
    ad: Ad = _json_value(from_json(text, allow_inf_nan=False), 0)
    return ad


def _json_value(value: Any, depth: int) -> Any:
    _check_depth(depth)
    if isinstance(value, dict):
        return {name: _json_value(item, depth + 1) for name, item in value.items()}
    if isinstance(value, list):
        return [_json_value(item, depth + 1) for item in value]
    if isinstance(value, str) and (expression := _EXPRESSION.fullmatch(value)):
        return expression[1]
    return value


def object_ends(data: bytes) -> list[int]:
    """Where each outermost JSON object ends. One that starts a line also ends a torn one."""
    ends, depth = [], 0
    for found in _NEXT_BRACE.finditer(data):
        if found[1] == b"{":
            if depth and data[found.end() - 2] == ord("\n"):
                ends.append(found.start(1))
                depth = 0
            depth += 1
        elif found[1] and not (depth := max(0, depth - 1)):
            ends.append(found.end())
    return ends


def json_record_ends(data: bytes, final: bool) -> list[int]:
    """Those of an array's objects, and of its closing bracket."""
    ends = object_ends(data)
    rest = data[ends[-1] if ends else 0 :]
    return [*ends, len(data)] if rest and (final or rest.strip() == b"]") else ends


def xml_ad(text: str) -> Ad:
    """`text` starts at `<c>`, so it holds no DOCTYPE and can define no entities."""
    try:
        root = ElementTree.fromstring(_CONTROL.sub("\N{REPLACEMENT CHARACTER}", text))
    except ElementTree.ParseError as error:
        raise ValueError(f"bad XML: {error}") from None
    ad: Ad = _xml_value(root, 0)
    return ad


def _xml_value(element: ElementTree.Element, depth: int) -> Any:
    _check_depth(depth)
    match element.tag:
        case "c":
            return {a.get("n", ""): _xml_value(a[0], depth + 1) for a in element if len(a)}
        case "l":
            return [_xml_value(item, depth + 1) for item in element]
        case "i" | "r":
            return literal(element.text or "")
        case "b":
            return element.get("v") == "t"
        case "un":
            return None
        case "er":
            return "error"
    return element.text or ""


def _check_depth(depth: int) -> None:
    if depth > MAX_DEPTH:
        raise ValueError(f"nested more than {MAX_DEPTH} deep")
