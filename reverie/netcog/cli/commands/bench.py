"""The benchmark of network cognition."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from netcog.cli.options import AsJson, Estimating, default_storage, model_flags, with_flags
from netcog.cli.terminal import dollars, progress_bar, say, say_json, say_table, warn

if TYPE_CHECKING:
    from netcog.minds.factory import MindFactory


@with_flags("factory", model_flags)
def bench(
    factory: "MindFactory",
    results: Annotated[
        list[Path] | None,
        Argument(metavar="[RESULT]...", help="Instead, compare these result files or folders."),
    ] = None,
    quick: Annotated[bool, Option("--quick", help="142 of the 548 questions.")] = False,
    probabilities: Annotated[
        bool | None,
        Option(
            "--probabilities/--words",
            help="Score the probability of yes, or the word. Default: words, but for hf: minds.",
            show_default=False,
        ),
    ] = None,
    out: Annotated[
        Path | None, Option(metavar="DIR", help="Default: bench-MIND or leaderboard, in storage.")
    ] = None,
    estimate: Estimating = False,
    as_json: AsJson = False,
) -> None:
    """Test a model on a fixed set of towns and questions, or rank several results."""
    if results:
        if quick or estimate or probabilities is not None:
            raise typer.BadParameter("Results are compared as they are. Give only --out or --json.")
        _compare(results, out, as_json)
        return
    from netcog.bench.card import Card
    from netcog.bench.taking import sitting_for
    from netcog.cli import money
    from netcog.core.errors import MindStoppedError

    sitting = sitting_for(factory, out, is_quick=quick, by_probability=probabilities)
    if estimate:
        money.show_estimate(sitting.estimate(), as_json=as_json)
        return
    try:
        with progress_bar(f"Asking {sitting.settings.name}") as show:
            card = Card(sitting.take(show))
    except MindStoppedError as error:
        raise MindStoppedError(f"{error} The same command goes on from here.") from None
    if sitting.settings.model and factory.budget.calls < card.scores.n_questions:
        warn(
            f"Note: Replies on record in {sitting.folder} were used again. If another model now "
            "has this name, give another --out."
        )
    saved, shown = card.write(sitting.folder)
    if as_json:
        say_json(card.summary() | {"result": str(saved), "card": str(shown)})
        return
    table = card.score_table()
    say_table([table.header, *table.rows])
    say()
    for finding in card.findings():
        say(f"{finding.lead} {finding.detail}".strip())
    if calls := card.result.model_calls:
        say(f"So far: {calls:,} model calls, cost {dollars(card.result.cost_usd)}.")
    say(f"\nCard:   {shown}\nResult: {saved}")


def _compare(results: list[Path], out: Path | None, as_json: bool) -> None:
    from netcog.bench.leaderboard import Leaderboard
    from netcog.bench.stimuli import VERSION

    storage = default_storage()
    in_storage = (storage.root / one for one in results)
    board = Leaderboard(
        [
            b if b.exists() and not a.exists() else a
            for a, b in zip(results, in_storage, strict=True)
        ]
    )
    path = board.write(storage.folder_for_output(out, "leaderboard"))
    if as_json:
        found = {"scores": board.rows(), "tests": board.tests, "notes": board.notes}
        say_json({"bench_version": VERSION, **found, "page": str(path)})
        return
    for grid in board.grids():
        say_table([grid.header, *grid.rows])
        say()
    say("\n".join([*board.notes, "", f"Leaderboard: {path}"]))
