"""Stands in for a pool's daemons, with what they answered to the very same queries."""

import gzip
import json

import classad2
import htcondor2

from poolwatch.ingest.census import asking, taking


def census_of(folder, monkeypatch, failing=()):
    answers = json.loads(gzip.decompress((folder / "answers.json.gz").read_bytes()))

    def daemon(name):
        class Daemon:
            def __init__(self, _):
                if name in failing:
                    raise taking.Unanswered("gave no answer")

            def query(self, *arguments, projection=None, opts=None):
                given = [each if isinstance(each, str | list) else each.name for each in arguments]
                asked = name, given, projection, opts is not None
                [ads] = (
                    each["ads"]
                    for each in answers
                    if (each["daemon"], each["arguments"], each["projection"], each["grouped"])
                    == asked
                )
                return [classad2.parseOne(ad, classad2.ParserType.Old) for ad in ads]

        return Daemon

    for name in "Collector", "Schedd":
        monkeypatch.setattr(htcondor2, name, daemon(name))
    return taking.Taker(None, 1).take_by(lambda question, *given: getattr(asking, question)(*given))
