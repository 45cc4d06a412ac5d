"""Where the recorded logs are, and the time zone of each capture."""

from pathlib import Path

ROOT = Path(__file__).parents[2]
CAPTURES = ROOT / "examples" / "captures"
# What HTCondor's own tools said of each capture. It lies apart, so that it is never loaded.
TRUTH = ROOT / "examples" / "truth"
DATA = ROOT / "tests" / "data"
PUBLIC = ROOT.parent / "shared" / "public-logs"
ZONES = {
    "starvation": "UTC",
    "misfiled-groups": "UTC",
    "post-script": "UTC",
    "reserved-nodes": "UTC",
    "accounting": "America/Chicago",
    "verbose-new-year": "Europe/Berlin",
    "autumn-recovery": "Europe/Berlin",
    "endings": "UTC",
    "composed-8.2": "UTC",
}
FAILED_POST_NODES = [
    "finish", "leaf", "noop_post_fails", "post_flaky", "post_missing", "post_passes_failure_on",
    "post_signal", "process", "process", "submit_fails",
]  # fmt: skip
