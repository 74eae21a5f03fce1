"""Persona drift."""

from typing import TYPE_CHECKING, Annotated

import typer
from typer import Option

from netcog.cli.options import (
    AsJson,
    Estimating,
    RunName,
    default_storage,
    listed,
    model_flags,
    with_flags,
)
from netcog.cli.terminal import say, say_json, say_table

if TYPE_CHECKING:
    from netcog.minds.factory import MindFactory


@with_flags("factory", model_flags)
def drift(
    run: RunName,
    factory: "MindFactory",
    at: Annotated[
        list[str] | None,
        Option(metavar="STEPS", help="With commas. Default: the start, the middle and the end."),
    ] = None,
    respondents: Annotated[
        list[str] | None, Option(metavar="NAMES", help="Only these, with commas.")
    ] = None,
    name: Annotated[str, Option(help="Of its waves, and of the report's folder.")] = "drift",
    estimate: Estimating = False,
    as_json: AsJson = False,
) -> None:
    """Ask each agent a trait inventory at several steps, and report whether personas hold."""
    from netcog.checks.estimate import estimate_waves
    from netcog.cli import money, operations
    from netcog.store.runfile import RunFile
    from netcog.store.survey_folder import wave_steps
    from netcog.survey.drift import plan_drift
    from netcog_analysis.present.drift import Drift

    if not all(one.strip().isdecimal() for one in listed(at)):
        raise typer.BadParameter("--at takes steps with commas between, as in --at 0,900,1800.")
    storage = default_storage()
    with RunFile.open(storage.folder_of(run)) as file:
        planned = plan_drift(file, name, [*map(int, listed(at))], listed(respondents), factory)
        missing = [plan for both in planned for plan in both if plan.wave not in wave_steps(file)]
    if estimate:
        money.show_estimate(estimate_waves(storage, run, missing, factory), as_json=as_json)
        return
    for plan in missing:
        operations.survey(storage, run, plan.wave, plan, factory)
    found = Drift(storage.survey_dir(run), [(one.wave, repeat.wave) for one, repeat in planned])
    path = found.write(storage.survey_dir(run) / f"{name}-report")
    sentences = [f"{one.lead} {one.detail}".strip() for one in found.findings()]
    if as_json:
        say_json({"rows": found.rows(), "findings": sentences, "report": str(path)})
        return
    say_table([found.grid().header, *found.grid().rows])
    say("\n".join(["", *sentences, "", f"Report: {path}"]))
