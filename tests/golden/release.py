"""The files that pin.py stored for one release."""

import gzip
import json
import tarfile
from pathlib import Path


class Release:
    def __init__(self, folder):
        self.folder, self.version = folder, folder.name
        self.interface = json.loads((folder / "interface.json").read_text())
        self.messages = (folder / "messages.jsonl").read_bytes().splitlines()

    def read(self, name):
        return json.loads(gzip.decompress((self.folder / f"{name}.json.gz").read_bytes()))

    def unpack(self, name, parent):
        with tarfile.open(self.folder / f"{name}.tar.xz") as tar:
            tar.extractall(parent / name, filter="data")
        return parent / name


RELEASES = [Release(path.parent) for path in sorted(Path(__file__).parent.glob("*/interface.json"))]
