"""The published JSON Schema of the events. `make docs` writes it."""

import json
from pathlib import Path

from poolwatch.parsers.events import EVENT

PATH = Path(__file__).parent.parent / "docs" / "event.schema.json"


def current():
    heading = {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": "poolwatch event",
    }
    return json.dumps(heading | EVENT.json_schema(), indent=1) + "\n"


if __name__ == "__main__":
    PATH.write_text(current())
