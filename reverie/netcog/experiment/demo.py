"""The whole study in one go: a morning, then three forks that differ only in who is isolated."""

from collections.abc import Callable
from itertools import count

import netcog_analysis
from netcog.experiment.shocks import shock
from netcog.store.creation import start_run
from netcog.store.live import LiveRun
from netcog.store.storage import Storage
from netcog.survey.runner import survey_run
from netcog_analysis.errors import NetcogError

_BASE = "base_the_ville_n15"
_MORNING_STEPS = 1800
_AFTERNOON_STEPS = 1800
_ARMS = {"hub": "isolate-hub", "broker": "isolate-broker", "control": None}


def run_demo(
    storage: Storage, name: str | None, seed: int | None, say: Callable[[str], None]
) -> None:
    """Makes the runs NAME-control, NAME-hub and NAME-broker. Earlier demos are left alone."""
    runs = _run_names(name or _unused_name(storage))
    for run in runs.values():
        storage.check_unused(run)
    try:
        _run_study(storage, runs, seed, say)
    except KeyboardInterrupt:
        left = ", ".join(run for run in runs.values() if storage.has_run(run))
        say(f"Stopped. Unfinished runs, which 'netcog delete' removes: {left or 'none'}.")
        raise


def _run_study(
    storage: Storage, runs: dict[str, str], seed: int | None, say: Callable[[str], None]
) -> None:
    control = runs["control"]

    start_run(storage, control, _BASE, seed=seed)
    say("Mind: rules, an agent-based model. It shows nothing about language models.")
    with LiveRun(storage, control) as live:
        live.advance(_MORNING_STEPS)
        state = live.world.state
        say(f"{len(state.agents)} agents had {state.n_conversations} conversations by 13:00.")
    say(f"Wave 'pre': {survey_run(storage, control, 'pre').n_rows:,} answers.")

    for arm, kind in _ARMS.items():
        if kind:
            start_run(storage, runs[arm], control)
        with LiveRun(storage, runs[arm]) as live:
            target = _try_shock(live, kind, say) if kind else "nobody"
            before = live.world.state.n_conversations
            live.advance(_AFTERNOON_STEPS)
            more = live.world.state.n_conversations - before
        survey_run(storage, runs[arm], "post")
        say(
            f"{runs[arm]}: {target} isolated, {more} more conversations by 18:00, then wave 'post'."
        )

    say("Scoring and drawing...")
    folders = [storage.survey_dir(run) for run in runs.values()]
    for folder in folders:
        netcog_analysis.analyze(folder)
    netcog_analysis.draw_figures(folders)
    say(
        "\nThe study is finished.\n"
        f"  Read first:  {folders[0] / 'report.html'}\n"
        f"  Figures:     {folders[0] / 'figures'}\n"
        + "\n".join(f"  Tables:      {folder}" for folder in folders)
    )


def _try_shock(run: LiveRun, kind: str, say: Callable[[str], None]) -> str:
    """With some seeds the morning leaves no broker, and that arm is a second control."""
    try:
        return str(shock(run, kind)["target_agent"])
    except NetcogError as error:
        say(str(error))
        return "nobody"


def _run_names(name: str) -> dict[str, str]:
    return {arm: f"{name}-{arm}" for arm in _ARMS}


def _unused_name(storage: Storage) -> str:
    names = ("demo" if number == 1 else f"demo{number}" for number in count(1))
    return next(
        name
        for name in names
        if not any((storage.root / run).exists() for run in _run_names(name).values())
    )
