import os
import subprocess
import sys

FOLD = """
import os
from poolwatch.database.folds.workers import in_workers
print(*in_workers(abs, [(-1,), (-2,)]), os.getpid() in in_workers(eval, [("__import__('os').getpid()",)]))
"""


def test_workers_import_nothing_from_the_current_folder(tmp_path):
    for module in "cloudpickle", "loky", "signal":
        (tmp_path / f"{module}.py").write_text("open('ran', 'w')")
    environment = {name: text for name, text in os.environ.items() if name != "PYTHONSAFEPATH"}
    command = [sys.executable, "-P", "-c", FOLD]
    printed = subprocess.check_output(command, cwd=tmp_path, env=environment, text=True)
    assert (printed, (tmp_path / "ran").exists()) == ("1 2 False\n", False)
