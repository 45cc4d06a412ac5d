"""What an alert is, whichever program evaluates it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from string import Formatter
from textwrap import dedent, indent
from typing import Literal

RUNBOOK = "docs/alerts.md"
# Stands among a detail's matchers for those of the alert being described.
OWN_LABELS = "OWN_LABELS"
ANY_POOL = 'pool!=""'
# Has the setting web_url in its label `url`. It outlasts a restart of poolwatch.
WEB_URL = "topk(1, max by (url) (last_over_time(poolwatch_web_info[10m])))"

_PIPES = {
    "": "",
    "count": ' | printf "%.0f"',
    "duration": " | humanizeDuration",
    "percent": " | humanizePercentage",
    "prefixed": " | humanize",
    "file": ' | reReplaceAll ".*/" ""',
    "url": " | urlquery",
    # Users choose names, and an administrator pastes the command into a shell.
    "quoted": ''' | reReplaceAll "'" "'\\"'\\"'" | printf "'%s'"''',
}


@dataclass(frozen=True, kw_only=True)
class Alert:
    """It fires for each set of `labels` for which `condition` gives a value, of 0 or more.

    The three texts may hold `{value}`, `{label}` and `{detail}`, each with a format from _PIPES.
    A detail is a label that may change while the alert lasts. As a label of the alert's own it
    would restart the alert, so a query of its own finds it.

    `page` is the address of the page with its cause, after `web_url`. It may hold `{label:url}`.
    """

    name: str
    severity: Literal["warning", "critical"]
    labels: tuple[str, ...]
    condition: str
    pending_minutes: int = 0
    details: Mapping[str, str] = field(default_factory=dict)
    summary: str
    description: str
    command: str
    page: str = ""

    @property
    def query(self) -> str:
        body = indent(dedent(self.condition).strip(), "  ")
        return f"max by ({', '.join(self.labels)}) (\n{body}\n)\n"

    def annotations(self, value: str, details: Mapping[str, str], web_url: str) -> dict[str, str]:
        """The arguments are in the evaluator's template language.

        `value` names the value, and `details` print each detail. `web_url` opens a block that
        prints that setting, and that is skipped where it is not set.
        """
        operands = {"value": value} | {label: f"$labels.{label}" for label in self.labels}

        def template(text: str) -> str:
            parts = []
            for words, name, form, _ in Formatter().parse(text):
                parts.append(words)
                if name and name in details:
                    parts.append(details[name])
                elif name:
                    parts.append("{{ " + operands[name] + _PIPES[form or ""] + " }}")
            return "".join(parts)

        link = {"page_url": web_url + template(self.page) + "{{ end }}"} if self.page else {}
        return {
            "summary": template(self.summary),
            "description": template(self.description),
            "command": template(self.command),
            "runbook_url": f"{RUNBOOK}#{self.name.lower()}",
        } | link
