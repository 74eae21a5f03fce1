"""`netcog town check`."""

from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from netcog.cli.terminal import say, say_json

if TYPE_CHECKING:
    from netcog.town.sources.checking import Check
    from netcog.town.sources.problems import Finding

_LISTED = 30
"""Of notes and of pairs for review. Mistakes are all listed."""


def check(
    name: Annotated[
        str,
        Argument(metavar="NAME", help="A base, a town's folder, or its path.", show_default=False),
    ],
    as_json: Annotated[bool, Option("--json", help="Print one JSON object.")] = False,
) -> None:
    """Report all the mistakes in a town's files, and the ties to review."""
    from netcog.store.storage import own_assets, user_assets
    from netcog.town.sources.checking import check_town

    result = check_town(name, user_assets())
    if as_json:
        say_json(_as_json(result))
    else:
        _show(result)
        if not result.is_in_assets:
            say(f"To run it, put its folder in {own_assets()}")
    if result.findings.mistakes:
        raise typer.Exit(1)


def _as_json(result: "Check") -> dict[str, object]:
    from dataclasses import asdict

    def listed(findings: list["Finding"]) -> list[dict[str, str]]:
        return [asdict(one) | {"file": str(one.file)} for one in findings]

    return {
        "ok": not result.findings.mistakes,
        "folder": str(result.folder),
        "buildings": result.buildings,
        "rooms": result.rooms,
        "mistakes": listed(result.findings.mistakes),
        "notes": listed(result.findings.notes),
        "bases": list(map(asdict, result.bases)),
    }


def _show(result: "Check") -> None:
    def lines(findings: list["Finding"]) -> list[str]:
        return [str(one).removeprefix(f"{result.folder}/") for one in findings]

    mistakes = result.findings.mistakes
    say(f"Checked {result.folder}")
    _section("Passed over", lines(result.findings.notes), _LISTED)
    doubtful = {(tie.node_a, tie.node_b): tie for base in result.bases for tie in base.review}
    pairs = [
        f"{a} and {b} ({'tied' if tie.tie_background else 'not tied'}): {tie.review_notes}.\n"
        f"    {' || '.join(filter(None, (tie.evidence_a, tie.evidence_b))):.300}"
        for (a, b), tie in doubtful.items()
    ]
    _section("Pairs to review, which a row in the ties table settles", pairs, _LISTED)
    _section("Mistakes", lines(mistakes), len(mistakes))
    if mistakes:
        return
    say(f"\nNo mistakes. Buildings: {result.buildings}. Rooms: {result.rooms}.")
    for base in result.bases:
        say(f"{base.name}: people {base.people}, statements {base.statements}, ties {base.ties}.")


def _section(title: str, lines: list[str], most: int) -> None:
    if lines:
        say(f"\n{title} ({len(lines)}):")
    for line in lines[:most]:
        say(f"  {line}")
    if len(lines) > most:
        say(f"  --json lists the other {len(lines) - most}.")
