"""Event ids, which hash what an event says. Stored ids depend on these, so none may change."""

from hashlib import blake2b


def event_id(key: str) -> str:
    """The id of an event that poolwatch itself makes, such as a gap."""
    return as_uuid(blake2b(key.encode(), digest_size=16).digest())


def record_id(scope: str, key: str, instant: int, ordinal: int) -> bytes:
    """The id of a log's record. `ordinal` counts the earlier ones of the same key and second."""
    return blake2b(f"{scope}\n{key}\n{instant}\n{ordinal}".encode(), digest_size=16).digest()


def as_uuid(digest: bytes) -> str:
    digits = digest.hex()
    return f"{digits[:8]}-{digits[8:12]}-{digits[12:16]}-{digits[16:20]}-{digits[20:]}"
