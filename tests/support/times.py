"""The times in scraps of logs: seconds after one fixed moment."""

from datetime import UTC, datetime, timedelta


def utc(text):
    return datetime.fromisoformat(text).replace(tzinfo=UTC)


def stamp(second):
    return f"{utc('2026-03-02 09:00') + timedelta(seconds=second):%Y-%m-%d %H:%M:%S}"
