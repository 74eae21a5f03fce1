"""The command lines behind the launchers in `reverie/backend_server/`."""

import argparse
import io
import sys
from collections.abc import Callable, Sequence

from netcog_analysis.api import DEFAULT_WIDTH, draw_figures
from netcog_analysis.base.errors import NetcogError, file_errors
from netcog_analysis.base.results import Outputs

_DIR_HELP = "a run's survey folder, or the run folder that holds it"


def analyze_survey(argv: Sequence[str] | None = None) -> int:
    return _run_stage("scores", "Score every wave against the ground truth.", argv)


def survey_network_summary(argv: Sequence[str] | None = None) -> int:
    return _run_stage("network", "Describe the true network over time.", argv)


def shock_prepost_audit(argv: Sequence[str] | None = None) -> int:
    return _run_stage("shock", "Compare the waves before and after the shock.", argv)


def generate_figures(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(description="Draw the five figures of one or more runs.")
    parser.add_argument("dirs", metavar="DIR", nargs="+", help=_DIR_HELP)
    parser.add_argument("--output-dir", help="default: figures/ in the first survey folder")
    parser.add_argument(
        "--width", metavar="INCHES", type=float, default=DEFAULT_WIDTH, help="default: %(default)s"
    )
    args = parser.parse_intermixed_args(argv)
    return _report(lambda: draw_figures(args.dirs, output_dir=args.output_dir, width=args.width))


def _run_stage(stage: str, description: str, argv: Sequence[str] | None) -> int:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("dir", metavar="DIR", help=_DIR_HELP)
    args = parser.parse_args(argv)

    def work() -> Outputs:
        # Imported here so that --help does not wait for SciPy.
        from netcog_analysis.data.folder import SurveyFolder
        from netcog_analysis.present.stages import STAGES, run_stages

        with file_errors():
            return run_stages(SurveyFolder(args.dir), [STAGES[stage]])

    return _report(work)


def _report(work: Callable[[], Outputs]) -> int:
    """Do the work and print what came of it. Returns the exit status."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a name must not crash an ASCII console
    try:
        outputs = work()
    except NetcogError as error:
        print(f"Error: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("Stopped. Run it again to bring every file up to date.", file=sys.stderr)
        return 130
    for file in outputs.files:
        if not file.name.endswith("_README.md"):
            print(f"Wrote {file}")
    for note in outputs.notes:
        print(f"Note: {note}")
    if not outputs.files:
        print("Error: the folder holds too little to write anything.", file=sys.stderr)
        return 1
    return 0
