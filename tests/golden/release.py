"""The files that pin.py stored for one release."""

import gzip
import json
import tarfile
from pathlib import Path

# What 0.2 stored of the secrets in its logs, and what is left of each.
SECRETS = {
    "with arguments --password=Hunter2Secret": "with arguments …",
    "pre.sh,--password=Hunter2Secret": "pre.sh,…",
    "ana:UrlPassWord@127.0.0.1:8080/in.dat?...": "…@127.0.0.1:8080/in.dat?…",
}


def without_secrets(text):
    for secret, left in SECRETS.items():
        text = text.replace(secret, left)
    return text


class Release:
    def __init__(self, folder):
        self.folder, self.version = folder, folder.name
        self.interface = json.loads((folder / "interface.json").read_text())
        self.messages = (folder / "messages.jsonl").read_bytes().splitlines()

    def read(self, name):
        return json.loads(
            without_secrets(
                gzip.decompress((self.folder / f"{name}.json.gz").read_bytes()).decode()
            )
        )

    def unpack(self, name, parent):
        with tarfile.open(self.folder / f"{name}.tar.xz") as tar:
            tar.extractall(parent / name, filter="data")
        return parent / name


RELEASES = [Release(path.parent) for path in sorted(Path(__file__).parent.glob("*/interface.json"))]
