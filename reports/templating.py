"""Loads HTML templates. Text from logs is escaped, and its control characters are spelt out."""

from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from poolwatch.reports.escaping import escaped


def html_templates(folder: Path) -> Environment:
    return Environment(
        loader=FileSystemLoader(folder),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: escaped(value) if type(value) is str else value,
    )
