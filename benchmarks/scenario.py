"""Time of the one command from the example's PDF to its report. See docs/reference/scenarios.md."""

import os
import tempfile
from pathlib import Path

from harness import Result, command_seconds, report

STAKES = ("drivers=-0.8", "shopkeepers=-0.4", "bus passengers=0.8", "cyclists=0.6", "parents=0.1")


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        folder, stakes = Path(scratch), [part for one in STAKES for part in ("--stake", one)]
        flags = ("--example", *stakes, "--run", "--jobs", 2, "--out", folder)
        seconds = command_seconds(folder / "storage", "scenario", *flags)
        assert (folder / "storage/town-centre-charge/report.html").is_file()
        size = sum(path.stat().st_size for path in folder.rglob("*"))
    times = os.times()
    report(
        [
            Result("`netcog scenario --example --run`, two processes", seconds, "s", 300),
            Result("Its CPU time", times.children_user + times.children_system, "s"),
            Result("Its size on disk", size / 1e6, "MB"),
        ]
    )


if __name__ == "__main__":
    main()
