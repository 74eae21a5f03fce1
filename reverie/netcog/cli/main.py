"""The `netcog` command. Each command imports what it needs, so that `--help` is instant."""

import atexit
import gc
import io
import sys
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from netcog.cli.options import (
    AsJson,
    At,
    Estimating,
    RunName,
    Seed,
    model_flags,
    wave_flags,
    with_flags,
)
from netcog.cli.terminal import dollars, report_error, say, say_json, say_table, show_warnings, warn
from netcog_analysis.errors import NetcogError

if TYPE_CHECKING:
    from netcog.experiment.estimate import Estimate
    from netcog.minds.access import Access
    from netcog.store.storage import Storage
    from netcog.survey.plan import WaveRequest
    from netcog_analysis import Outputs

app = typer.Typer(
    help="Network-cognition experiments on a town of generative agents. Start with 'netcog demo'.",
    epilog="Runs are kept in NETCOG_STORAGE, if that is set.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)


def main(arguments: list[str] | None = None) -> None:
    for stream in (sys.stdout, sys.stderr):
        # A name that the terminal's encoding lacks must not end a run.
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    _tune_interpreter()
    try:
        with show_warnings():
            app(arguments)
    except (NetcogError, OSError) as error:
        report_error(error)
        sys.exit(1)


def _tune_interpreter() -> None:
    """Done here rather than in the library, because the process is ours."""
    # A command allocates much and frees little, so collect less often, and not on the way out.
    gc.set_threshold(20_000)
    atexit.register(gc.freeze)


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        say(f"netcog {version('netcog')}")
        raise typer.Exit


@app.callback()
def _common(
    version: Annotated[
        bool, Option("--version", callback=_show_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    pass


def _storage() -> "Storage":
    from netcog.store.storage import Storage

    return Storage.at()


@app.command()
def demo(
    name: Annotated[str | None, Option(help="Start of the runs' names. Default: demo.")] = None,
    seed: Seed = None,
) -> None:
    """Run the whole study, with no key: town, surveys, shocks, scores and figures."""
    from netcog.experiment.demo import run_demo

    run_demo(_storage(), name, seed, say)


@app.command()
@with_flags("access", model_flags)
def reverie(access: "Access", seed: Seed = None) -> None:
    """The "Enter option:" prompt. It also reads commands from a pipe."""
    from netcog.cli.prompt import run_prompt

    raise typer.Exit(run_prompt(_storage(), seed, access))


@app.command()
@with_flags("access", model_flags)
def run(
    name: RunName,
    access: "Access",
    steps: Annotated[int, Option(help="Steps of 10 s to take; 360 make an hour.")],
    source: Annotated[
        str | None,
        Option("--from", metavar="BASE[@STEP]", help="A base town, or a run to fork."),
    ] = None,
    seed: Seed = None,
    estimate: Estimating = False,
    as_json: AsJson = False,
) -> None:
    """Start a run from a base town, fork one at any step, or go on with one."""
    from netcog.cli import actions
    from netcog.store.choosing import check_same_seed
    from netcog.store.creation import start_run
    from netcog.store.live import LiveRun, check_steps
    from netcog.store.status import status_of

    storage = _storage()
    check_steps(steps)
    if source is None:
        check_same_seed(storage, name, seed)
    if estimate:
        from netcog.experiment.estimate import estimate_run

        _report_estimate(estimate_run(storage, source or name, steps, access, seed), as_json)
        return
    if source is not None:
        start_run(storage, name, source, seed=seed, access=access)
        actions.report_origin(storage, name)
    with LiveRun(storage, name, access=access) as live:
        actions.step(live, steps)
    if as_json:
        say_json(status_of(storage, name))
    else:
        actions.report_position(storage, name)


def _report_estimate(estimate: "Estimate", as_json: bool) -> None:
    from netcog.cli import money

    if as_json:
        say_json(asdict(estimate))
    else:
        money.report_estimate(estimate)


@app.command()
@with_flags("access", model_flags)
@with_flags("request", wave_flags)
def survey(
    name: RunName,
    wave: Annotated[str, Argument(metavar="WAVE", help="A name for the wave, such as 'pre'.")],
    request: "WaveRequest",
    access: "Access",
    estimate: Estimating = False,
    as_json: AsJson = False,
) -> None:
    """Put the instruments to the agents, or go on with a wave that was interrupted."""
    from netcog.cli import actions

    if estimate:
        from netcog.experiment.estimate import estimate_wave

        _report_estimate(estimate_wave(_storage(), name, wave, request, access), as_json)
        return
    result = actions.survey(_storage(), name, wave, request, access)
    if as_json:
        say_json(asdict(result) | {"path": str(result.path)})
    else:
        actions.report_wave(result)


@app.command()
def shock(
    name: RunName,
    kind: Annotated[str, Argument(metavar="isolate-hub|isolate-broker|isolate|release")],
    agent: Annotated[list[str] | None, Argument(metavar="[NAME]", help="Whom to isolate.")] = None,
    initiate_only: Annotated[
        bool, Option("--initiate-only", help="Block only the conversations that they would start.")
    ] = False,
    force: Annotated[
        bool, Option("--force", help="Isolate a named agent even before anyone has talked.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Isolate the hub, the broker or a named agent, or release them."""
    from netcog.cli import actions
    from netcog.experiment import shocks
    from netcog.store.live import LiveRun

    with LiveRun(_storage(), name) as live:
        target = " ".join(agent or ())
        record = shocks.shock(live, kind, target, initiate_only=initiate_only, force=force)
    if as_json:
        say_json(record)
    else:
        actions.report_shock(record)


@app.command()
@with_flags("access", model_flags)
def ask(
    name: RunName,
    agent: Annotated[str, Argument(metavar="NAME")],
    question: Annotated[str, Argument(metavar="QUESTION")],
    access: "Access",
    at: At = None,
) -> None:
    """Interview an agent, who will not remember it."""
    from netcog.survey.interview import interviewing

    with interviewing(_storage(), name, agent, access, at=at) as interviewer:
        say(f"{interviewer.name} ({interviewer.mind.name}): {interviewer.ask(question).text}")


@app.command()
def status(name: RunName, as_json: AsJson = False) -> None:
    """Show where a run stands."""
    from netcog.cli import actions
    from netcog.store.status import status_of

    (say_json if as_json else actions.report_status)(status_of(_storage(), name))


@app.command()
def runs(as_json: AsJson = False) -> None:
    """List the runs, with their lineage, mind and cost."""
    from netcog.cli import actions
    from netcog.store.status import status_of

    storage = _storage()
    found, unreadable = [], {}
    for name in storage.run_names():
        try:
            found.append(status_of(storage, name))
        except NetcogError as error:
            unreadable[name] = str(error)
            warn(f"Cannot read '{name}': {error}")
    if as_json:
        say_json({"storage": str(storage.root), "runs": found, "unreadable": unreadable})
    elif found:
        keys = ("step", "agents", "mind", "seed")
        rows = [
            (
                s["run"],
                actions.parent_of(s),
                *(s[key] for key in keys),
                dollars(s["cost_usd"]),
                ", ".join(s["waves"]),
            )
            for s in found
        ]
        say_table([("run", "from", *keys, "cost", "waves"), *rows])
    elif not unreadable:
        say(f"There are no runs in {storage.root} yet. Try 'netcog demo'.")


@app.command()
def cost(name: RunName, as_json: AsJson = False) -> None:
    """Show a run's ledger: calls, tokens and cost by kind of prompt."""
    from netcog.cli import money
    from netcog.store.ledger import spending_of, total_cost
    from netcog.store.runfile import RunFile

    with RunFile.open(_storage().folder_of(name)) as file:
        spending = spending_of(file)
    if as_json:
        say_json({"cost_usd": total_cost(spending), "lines": list(map(asdict, spending))})
    else:
        money.report_spending(spending)


@app.command()
def replay(name: RunName, as_json: AsJson = False) -> None:
    """Rebuild a run and its waves from the recorded replies, with no endpoint, and verify them."""
    from netcog.cli.terminal import progress_bar
    from netcog.experiment.replay import replay_run

    with progress_bar(f"Replaying {name}") as show:
        result = replay_run(_storage(), name, show)
    if as_json:
        say_json(asdict(result) | {"verified": True})
        return
    say(f"Verified {name} to step {result.step}, at {result.checkpoints} checkpoints.")
    say_table(
        [("state hash", result.state_hash), *((f"wave {w}", s) for w, s in result.waves.items())]
    )


@app.command()
@with_flags("access", model_flags)
def doctor(access: "Access", as_json: AsJson = False) -> None:
    """Try a model with a few calls, and say what works."""
    from netcog.experiment.doctor import examine

    findings = []
    for finding in examine(access):
        findings.append(finding)
        if not as_json:
            verdict = "ok" if finding.works else "FAILED" if finding.is_needed else "no"
            say(f"{verdict:<8}{finding.check:<19}{finding.detail}")
    failed = [finding for finding in findings if finding.is_needed and not finding.works]
    if as_json:
        say_json({"works": not failed, "findings": list(map(asdict, findings))})
    if failed:
        raise NetcogError(f"The {failed[0].check} failed: {failed[0].detail}")


@app.command()
def delete(
    name: RunName,
    yes: Annotated[bool, Option("--yes", "-y", help="Do not ask first.")] = False,
) -> None:
    """Remove a run and its survey files for good. Its forks are not affected."""
    storage = _storage()
    folder = storage.folder_of(name)
    if not yes:
        try:
            yes = typer.confirm(f"Delete {folder} with all its waves?")
        except typer.Abort:
            say()
    if not yes:
        raise NetcogError(f"'{name}' was not deleted. Answer 'y', or pass --yes.")
    storage.delete(name)
    say(f"Deleted {name}.")


@app.command("import")
def import_(
    path: Annotated[Path, Argument(metavar="PATH", help="One of Smallville's base town folders.")],
    name: RunName,
    assets: Annotated[Path | None, Option(metavar="DIR", help="Where its map is.")] = None,
    history: Annotated[
        Path | None, Option(metavar="FILE", help="A history CSV. Default: the one beside the map.")
    ] = None,
    no_history: Annotated[bool, Option("--no-history", help="Load no history.")] = False,
) -> None:
    """Make a run from one of Smallville's base towns, with its map and history."""
    from netcog.cli import actions
    from netcog.store.importing import import_town

    if history and no_history:
        raise NetcogError("Give --history or --no-history, not both.")
    storage = _storage()
    loaded = import_town(
        storage, name, path, assets=assets, history=history, find_history=not no_history
    )
    say(f"Imported {path}, with {f'the history in {loaded}' if loaded else 'no history'}.")
    actions.report_position(storage, name)


@app.command()
def analyze(
    survey_dir: Annotated[Path, Argument(metavar="SURVEY_DIR", help="Or the name of a run.")],
) -> None:
    """Write every table, and the evidence note."""
    import netcog_analysis

    _report_outputs(netcog_analysis.analyze(_survey_folder(survey_dir)))


@app.command()
def figures(
    survey_dirs: Annotated[list[Path], Argument(metavar="SURVEY_DIR...", help="Or runs' names.")],
    output_dir: Annotated[
        Path | None, Option(help="Default: figures/ in the first folder.")
    ] = None,
    width: Annotated[float | None, Option(metavar="INCHES", help="The figures' width.")] = None,
) -> None:
    """Draw every figure, with the runs side by side."""
    import netcog_analysis

    folders = [_survey_folder(folder) for folder in survey_dirs]
    size = {} if width is None else {"width": width}
    _report_outputs(netcog_analysis.draw_figures(folders, output_dir=output_dir, **size))


def _survey_folder(given: Path) -> Path:
    storage = _storage()
    is_run = not given.exists() and str(given) in storage.run_names()
    return storage.survey_dir(str(given)) if is_run else given


def _report_outputs(outputs: "Outputs") -> None:
    for path in outputs.files:
        say(f"Wrote {path}")
    for note in outputs.notes:
        say(f"Note: {note}")
