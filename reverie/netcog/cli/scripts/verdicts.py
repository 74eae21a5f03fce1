"""Printing checks, and the script that checks a preflight."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from netcog.cli.terminal import say
from netcog_analysis.base.errors import NetcogError

if TYPE_CHECKING:
    from netcog_analysis.measures.wave_checks import Check


def verify_preflight_n25(
    folder: Annotated[Path, Argument(metavar="DIR", help="A survey folder, or its run's folder.")],
    layers_only: Annotated[
        bool, Option("--layers-only", help="Check the truth files alone, which need no wave.")
    ] = False,
) -> None:
    """Check a run of 25 agents: 300 pairs, three truth layers and 2,525 retrieval lines."""
    from netcog_analysis.data.folder import SurveyFolder
    from netcog_analysis.preflight import preflight_checks

    report_checks(preflight_checks(SurveyFolder(folder), layers_only=layers_only))


def report_checks(checks: Sequence["Check"]) -> None:
    """Print every check, and then raise if one failed."""
    for check in checks:
        say(f"{check.verdict}  {check.wanted}: found {check.found}")
    if failed := sum(not check.passed for check in checks):
        raise NetcogError(f"{failed} of {len(checks)} checks failed. They are marked FAIL above.")
    say(f"All {len(checks)} checks passed.")
