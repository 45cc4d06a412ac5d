"""Settings, commands, and the wiring of the parts into a service."""

from pathlib import Path

# Beside this package, both in a checkout and once installed.
DEPLOY = Path(__file__).parent.with_name("deploy")
