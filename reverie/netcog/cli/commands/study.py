"""Doing the study: stepping, surveying and shocking."""

from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from netcog.cli.options import (
    AsJson,
    At,
    Estimating,
    Plugins,
    RunName,
    Seed,
    TownChanges,
    change_town,
    default_storage,
    listed,
    model_flags,
    wave_flags,
    with_flags,
)
from netcog.cli.terminal import say, say_json

if TYPE_CHECKING:
    from netcog.minds.factory import MindFactory
    from netcog.survey.request import WaveRequest


@with_flags("factory", model_flags)
def reverie(factory: "MindFactory", seed: Seed = None, town: TownChanges = None) -> None:
    """The "Enter option:" prompt. It also reads commands from a pipe."""
    from netcog.cli.prompt import run_prompt

    change_town(factory, town)
    raise typer.Exit(run_prompt(default_storage(), seed, factory))


@with_flags("factory", model_flags)
def run(
    name: RunName,
    factory: "MindFactory",
    steps: Annotated[int, Option(help="Steps of 10 s to take; 360 make an hour.")],
    source: Annotated[
        str | None,
        Option("--from", metavar="BASE[@STEP]", help="A base town, or a run to fork."),
    ] = None,
    seed: Seed = None,
    town: TownChanges = None,
    estimate: Estimating = False,
    as_json: AsJson = False,
) -> None:
    """Start a run from a base town, fork one at any step, or go on with one."""
    from netcog.cli import operations
    from netcog.store.config_changes import check_same_seed
    from netcog.store.creation import start_run
    from netcog.store.live import LiveRun, check_steps
    from netcog.store.status import status_of

    storage = default_storage()
    check_steps(steps)
    change_town(factory, town)
    if source is None:
        check_same_seed(storage, name, seed)
    if estimate:
        from netcog.checks.estimate import estimate_run
        from netcog.cli.money import show_estimate

        show_estimate(estimate_run(storage, source or name, steps, factory, seed), as_json=as_json)
        return
    if source is not None:
        start_run(storage, name, source, seed=seed, factory=factory)
        operations.report_origin(storage, name)
    with LiveRun(storage, name, factory=factory) as live:
        operations.step(live, steps)
        failed_kinds = live.failed_kinds
    if as_json:
        say_json(status_of(storage, name))
    else:
        operations.report_position(storage, name)
    operations.check_lived_on_replies(name, failed_kinds)


@with_flags("factory", model_flags)
@with_flags("request", wave_flags)
def survey(
    name: RunName,
    wave: Annotated[str, Argument(metavar="WAVE", help="A name for the wave, such as 'pre'.")],
    request: "WaveRequest",
    factory: "MindFactory",
    estimate: Estimating = False,
    as_json: AsJson = False,
) -> None:
    """Put the instruments to the agents, or go on with a wave that was interrupted."""
    from netcog.cli import operations

    if estimate:
        from netcog.checks.estimate import estimate_wave
        from netcog.cli.money import show_estimate

        found = estimate_wave(default_storage(), name, wave, request, factory)
        show_estimate(found, as_json=as_json)
        return
    result = operations.survey(default_storage(), name, wave, request, factory)
    if as_json:
        say_json(asdict(result) | {"path": str(result.path)})
        operations.check_answered(result)
    else:
        operations.report_wave(result)


@with_flags("factory", model_flags)
def controls(
    name: RunName,
    wave: Annotated[str, Argument(metavar="WAVE", help="A finished wave.")],
    factory: "MindFactory",
    only: Annotated[
        list[str] | None, Argument(metavar="[CONTROL]...", help="Default: all of them.")
    ] = None,
    estimate: Estimating = False,
) -> None:
    """Take a wave again under each control, as WAVE-repeat, WAVE-no-memories and so on.

    The controls are repeat, paraphrase, no-memories, names-only, all-relevant, renamed, oracle,
    exposed, ego, random and echo.
    """
    from netcog.cli import operations

    operations.controls(default_storage(), name, wave, listed(only), factory, estimate=estimate)


def shock(
    name: RunName,
    kind: Annotated[
        str, Argument(metavar="isolate-hub|isolate-broker|isolate|release|remove|close|reopen")
    ],
    agent: Annotated[
        list[str] | None, Argument(metavar="[NAME]", help="The agent, or the place.")
    ] = None,
    initiate_only: Annotated[
        bool, Option("--initiate-only", help="Block only the conversations that they would start.")
    ] = False,
    force: Annotated[
        bool, Option("--force", help="Isolate a named agent even before anyone has talked.")
    ] = False,
    as_json: AsJson = False,
    plugin: Plugins = None,
) -> None:
    """Isolate the hub, the broker or a named agent; remove an agent; or close a place."""
    from netcog.acts import shocks
    from netcog.cli import operations
    from netcog.store.live import LiveRun

    with LiveRun(default_storage(), name) as live:
        target = " ".join(agent or ())
        record = shocks.shock(live, kind, target, initiate_only=initiate_only, force=force)
    if as_json:
        say_json(record)
    else:
        operations.report_shock(record)


@with_flags("factory", model_flags)
def ask(
    name: RunName,
    agent: Annotated[str, Argument(metavar="NAME")],
    question: Annotated[str, Argument(metavar="QUESTION")],
    factory: "MindFactory",
    at: At = None,
) -> None:
    """Interview an agent, who will not remember it."""
    from netcog.survey.interview import interviewing

    with interviewing(default_storage(), name, agent, factory, at=at) as interviewer:
        say(f"{interviewer.name} ({interviewer.mind.name}): {interviewer.ask(question).text}")
