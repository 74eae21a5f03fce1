"""The `netcog` command."""

import atexit
import gc
import io
import sys
from typing import Annotated

import typer
from typer import Option

from netcog.cli.commands import (
    acts,
    believability,
    bench,
    drift,
    experiments,
    graph,
    inquiries,
    models,
    plugins,
    publishing,
    results,
    runs,
    scenario,
    study,
    towns,
)
from netcog.cli.options import Command
from netcog.cli.terminal import report_error, say, show_warnings
from netcog_analysis.base.errors import NetcogError

app = typer.Typer(
    help="Network-cognition experiments on a town of generative agents. Start with 'netcog demo'.",
    epilog="Runs are kept in NETCOG_STORAGE, if that is set.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)


def main(arguments: list[str] | None = None) -> None:
    run_app(app, arguments)


def run_app(command: typer.Typer, arguments: list[str] | None) -> None:
    for stream in (sys.stdout, sys.stderr):
        # A name that the terminal's encoding lacks must not end a run.
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    _tune_interpreter()
    try:
        with show_warnings():
            command(arguments)
    except (NetcogError, OSError) as error:
        report_error(error)
        sys.exit(1)


def _tune_interpreter() -> None:
    """Only the command tunes the interpreter. A library must leave its caller's alone."""
    # A command allocates much and frees little, so collect less often, and not on the way out.
    gc.set_threshold(100_000)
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


_COMMANDS: tuple[Command, ...] = (
    *(experiments.demo, experiments.experiment, experiments.calibrate),
    *(scenario.scenario, graph.graph, inquiries.junctures, inquiries.inquire),
    *(study.reverie, study.run, study.survey, study.controls),
    *(study.shock, study.ask, drift.drift, acts.tell, acts.gather, acts.announce, acts.news),
    *(results.analyze, results.figures, results.serve, results.css),
    *(publishing.publish, publishing.verify),
    *(runs.status, runs.runs, runs.delete, runs.import_, runs.export),
    *(bench.bench, models.doctor, models.cost, models.replay),
)
for _command in _COMMANDS:
    app.command(_command.__name__.removesuffix("_"))(_command)
app.command(context_settings={"ignore_unknown_options": True})(acts.act)
app.add_typer(towns.app, name="town")
app.add_typer(believability.app, name="believability")
app.add_typer(plugins.app, name="plugins")
